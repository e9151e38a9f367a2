import axios from 'axios';
import express from 'express';
import { Registry } from 'prom-client';
import { submissionOf } from 'submit-once/express';
import { memoryStore } from 'submit-once/server';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listen } from '../../../../test/support/listen.js';
import { watchedClient } from './client.js';
import { watchedGuard } from './server.js';

async function start(handler) {
  const [registry, log, beacons] = [new Registry(), { error: vi.fn() }, [] as string[]];
  vi.stubGlobal('navigator', { sendBeacon: (_, text) => beacons.push(JSON.parse(text).type) });
  const guard = watchedGuard(memoryStore(), () => 'ada', { registry, log });
  const app = express().use(express.json()).use('/api/tokens', guard.tokens());
  const { url, stop } = await listen(app.post('/carts/:id', guard.protect(handler)));
  onTestFinished(stop);
  const api = axios.create({ baseURL: url, proxy: false });
  watchedClient(api, () => 'ada');
  return { registry, log, beacons, pay: () => api.post('/carts/17', {}).catch((error) => error) };
}

test('a double click is one run on the server, and one cancelled repeat on the client', async () => {
  const { registry, log, beacons, pay } = await start((req, res) => res.sendStatus(201));
  await Promise.all([pay(), pay()]);
  const metrics = await registry.metrics();
  expect(metrics).toContain('submit_once_events_total{type="executed",code="",route="/carts/:id"} 1');
  expect(metrics).toContain('submit_once_run_seconds_count 1');
  expect(beacons).toEqual(['repeat-cancelled']);
  expect(log.error).not.toHaveBeenCalled();
});

test('a handler that throws is logged under the id that the provider knows', async () => {
  const error = new Error('The bank did not answer.');
  let id;
  const { log, beacons, pay } = await start((req) => {
    id = submissionOf(req).id;
    throw error;
  });
  await pay();
  expect(log.error.mock.calls).toMatchObject([[expect.any(String), { type: 'outcome-unknown', id, error }]]);
  expect(beacons).toContain('outcome-unknown');
});
