import { expect, test } from 'vitest';
import { sharedRedis } from '../../test/locks/one-redis.js';
import { openRedisStore } from './redis-locks.js';

const redis = sharedRedis();
const open = () => openRedisStore(redis.server.connect(), { onTurn() {}, onMissed() {} });

test('a lock that is granted twice in one script call gets two fences', async () => {
  const store = open();
  const [first, , second]: any[] = await Promise.all([
    store.acquire('twice', 1, 10_000, false),
    store.release('twice', 1),
    store.acquire('twice', 2, 10_000, false),
  ]);
  expect(second.fence).toBeGreaterThan(first.fence);
});

test('a repeated acquire keeps its fence, or its place in line', async () => {
  const store = open();
  const acquire = (ticket: number) => store.acquire('repeat', ticket, 10_000, true);
  expect(await acquire(1)).toEqual(await acquire(1));
  const standings: any[] = await Promise.all([2, 3, 2].map(acquire));
  expect(standings.map(({ joined }) => joined)).toEqual([true, true, false]);
  await store.release('repeat', 1);
  expect((await Promise.all([3, 2].map(acquire))).map(({ state }) => state)).toEqual(['waiting', 'holding']);
  store.close();
});

test('only the holder can renew or release, though another client has the same ticket number', async () => {
  const [holder, other] = [open(), open()];
  await holder.acquire('owned', 1, 10_000, false);
  expect([await other.renew('owned', 1, 10_000), await other.release('owned', 1)]).toEqual([
    false,
    'not-held',
  ]);
  expect([await holder.renew('owned', 1, 10_000), await holder.release('owned', 1)]).toEqual([
    true,
    'released',
  ]);
});

test("fences do not run ahead of Redis's clock", async () => {
  const store = open();
  const grants = Array.from({ length: 5000 }, (_, i) => store.acquire(`many${i}`, i, 1000, false));
  const last: any = (await Promise.all(grants)).at(-1);
  const [seconds, micros] = (await redis.server.admin.time()).map(Number);
  expect(last.fence).toBeLessThanOrEqual(seconds * 1e6 + micros);
});
