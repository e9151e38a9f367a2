import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { startProcess } from '../../../../test/support/processes.js';
import { hold, probe } from '../../../lock/test/holding.js';
import { keyOf, sharedRedis } from '../../test/locks/one-redis.js';

const redis = sharedRedis();

async function startOther() {
  const file = new URL('../../test/locks/holder-process.ts', import.meta.url);
  const other = await startProcess(file, { REDIS_URL: redis.server.url });
  onTestFinished(other.kill);
  return { ...other, next: async () => (await once(other.child, 'message'))[0] };
}

test("a killed holder's lock is free within one lease", async () => {
  const [other, locks] = await Promise.all([startOther(), redis.connect()]);
  other.child.send({ name: 'killed', leaseMs: 1000 });
  const { fence } = await other.next();
  expect(await probe(locks, { name: 'killed' })).toBe('locked');
  await other.kill();
  expect(await redis.server.admin.pttl(keyOf('killed'))).toBeLessThanOrEqual(1000);
  expect(await locks.withLock({ name: 'killed' }, (held) => held.fence)).toBeGreaterThan(fence);
});

test('the line moves past killed waiters without waiting out their leases', async () => {
  const [other, locks] = await Promise.all([startOther(), redis.connect()]);
  const holder = await hold(locks, { name: 'line' });
  for (let i = 0; i < 30; i++) other.child.send({ name: 'line', leaseMs: 600_000, waitMs: 600_000 });
  await redis.waiting('line', 30);
  const last = locks.withLock({ name: 'line' }, () => 'served');
  await redis.waiting('line', 31);
  await other.kill();
  await redis.listening(1);
  await holder.release();
  expect(await last).toBe('served');
});

test('a holder frozen past its lease learns of the loss, and cannot free the next holder', async () => {
  const [other, locks] = await Promise.all([startOther(), redis.connect()]);
  other.child.send({ name: 'frozen', leaseMs: 600 });
  const { fence } = await other.next();
  other.freeze();
  const holder = await hold(locks, { name: 'frozen' });
  expect(holder.fence).toBeGreaterThan(fence);
  other.thaw();
  expect(await other.next()).toEqual({ code: 'lock-lost' });
  other.child.send({ name: 'frozen', waitMs: 0 });
  expect(await other.next()).toEqual({ code: 'locked' });
  await holder.release();
});

test('a waiter that was frozen through its turn does not run on the old wake-up', async () => {
  const [other, locks] = await Promise.all([startOther(), redis.connect()]);
  const first = await hold(locks, { name: 'asleep' });
  other.child.send({ name: 'asleep', leaseMs: 1000, waitMs: 30_000 });
  await redis.listening(1);
  other.freeze();
  await first.release();
  const second = await hold(locks, { name: 'asleep' });
  const woken = other.next();
  other.thaw();
  await Promise.race([woken, redis.waiting('asleep', 1)]);
  await second.release();
  expect((await woken).fence).toBeGreaterThan(second.fence);
});
