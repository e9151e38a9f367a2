import express from 'express';
import { createGuard } from 'submit-once/express';
import { redisStore } from 'submit-once/redis';
import { memoryStore } from 'submit-once/server';
import { afterAll, beforeAll, describe, onTestFinished, vi } from 'vitest';
import { listen } from '../../../test/support/listen.js';
import { startRedis } from '../../../test/support/redis-server.js';
import { until } from '../../../test/support/until.js';

/** Declares the same tests on the memory store and on a real Redis. */
export function onEachStore(declare: (newStore: () => any) => void) {
  describe('in memory', () => declare(memoryStore));
  describe('on Redis', () => {
    let redis;
    beforeAll(async () => void (redis = await startRedis()));
    afterAll(() => redis.stop());
    declare(() => redisStore(redis.connect()));
  });
}

async function read(answer: Promise<Response>) {
  const response = await answer;
  const bytes = Buffer.from(await response.arrayBuffer());
  const { status, headers } = response;
  return { status, headers, bytes, text: bytes.toString(), mark: headers.get('Idempotency-Status') };
}

/** An HTTP client for a server whose subject is the X-User header. */
export function callerOf(url: string) {
  const send = (path, { headers, ...init }: any = {}) =>
    read(fetch(url + path, { redirect: 'manual', headers: { 'X-User': 'ada', ...headers }, ...init }));
  const lookUp = (token, headers = {}) =>
    send('/tokens', { headers: { 'Idempotency-Key': token, ...headers } });

  return {
    url,
    send,
    lookUp,
    token: async (headers = {}) =>
      JSON.parse((await send('/tokens', { method: 'POST', headers })).text).tokens[0],
    /** Waits until a look-up gives this `Idempotency-Status`. */
    reaches: (token, mark) => until(async () => (await lookUp(token)).mark === mark),
    submit(token, body: any = { amount: 10 }, { path = '/pay', headers, ...init }: any = {}) {
      const isJson = !(body instanceof FormData || body instanceof URLSearchParams);
      return send(path, {
        method: 'POST',
        body: isJson && typeof body !== 'string' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body,
        headers: {
          ...(token !== undefined && { 'Idempotency-Key': token }),
          ...(isJson && { 'Content-Type': 'application/json' }),
          ...headers,
        },
        ...init,
      });
    },
  };
}

export const receipt = (req, res) => void res.status(201).json({ paid: req.body, at: performance.now() });

/** Serves `handler`, guarded, at POST /pay, behind `before` (by default a JSON parser). */
export async function guardedApp({
  handler = receipt,
  route = {},
  before = [express.json()],
  ...options
}: any) {
  const events: any[] = [];
  const guard = createGuard({
    subject: (req) => req.get('X-User'),
    onEvent: (event) => events.push(event),
    ...options,
  });
  const runs = vi.fn(handler);
  const app = express();
  app.use('/tokens', guard.tokens());
  app.post('/pay', ...before, guard.protect(route, runs));
  const server = await listen(app);
  onTestFinished(async () => {
    await server.stop();
    await guard.close();
  });
  return { ...callerOf(server.url), port: server.port, app, guard, runs, events };
}
