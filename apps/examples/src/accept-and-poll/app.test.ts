import { expect, onTestFinished, test, vi } from 'vitest';
import { listen } from '../../../../test/support/listen.js';
import { startRedis } from '../../../../test/support/redis-server.js';
import { runMain } from '../../test/run-main.js';
import { createApp } from './app.js';

test('twenty submits are accepted, book one ticket, and can be polled', async () => {
  const output = await runMain('accept-and-poll');
  expect(output).toContain('gets 20 202s');
  expect(output).toContain('She polls: {"state":"done","result":"ticket 1 for seat 12A"}');
  expect(output).toContain('once more: {"state":"done","result":"ticket 1 for seat 12A"}');
  expect(output).toContain('Tickets booked: 1');
});

test('a booking whose answer was lost is found, only its owner sees it, and no Redis means 503', async () => {
  const logged = vi.spyOn(console, 'error').mockImplementation(() => {});
  const redis = await startRedis();
  const book = vi.fn(() => Promise.reject(new Error('timed out')));
  const { app, close } = createApp(redis.connect(), { book, findTicket: async () => 'found' }, (req) =>
    req.get('User')!,
  );
  const { url, stop } = await listen(app);
  for (const end of [() => logged.mockRestore(), redis.stop, close, stop]) onTestFinished(end);
  const as = (User: string, init = {}) =>
    fetch(`${url}/bookings/1`, { headers: { User, 'Content-Type': 'application/json' }, ...init });
  const booking = { method: 'PUT', body: '{"seat":"1A"}' };

  await as('ann', booking);
  await expect.poll(async () => (await as('ann')).json()).toEqual({ state: 'done', result: 'found' });
  expect(book).toHaveBeenCalledTimes(1);
  expect((await as('bob')).status).toBe(404);

  await redis.kill();
  expect((await as('bob', booking)).status).toBe(503);
});
