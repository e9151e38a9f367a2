import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { until } from '../../../../test/support/until.js';
import { blockFor } from '../../../lock/test/block.js';
import { hold, never, probe } from '../../../lock/test/holding.js';
import { keyOf, sharedRedis } from '../../test/locks/one-redis.js';

const redis = sharedRedis();
const gone = (name: string) => until(async () => !(await redis.server.admin.exists(keyOf(name))));

describe('a silent link', () => {
  test('aborts the holder before another can acquire, and tells the caller', async () => {
    const { proxy, locks } = await redis.connectByProxy({ storeTimeoutMs: 500 });
    const holder = await hold(locks, { name: 'silent', leaseMs: 1500 });
    proxy.silence();
    const other = await redis.connect();
    expect(await other.withLock({ name: 'silent' }, () => holder.signal.reason?.code)).toBe('lock-lost');
    await expect(holder.release()).rejects.toMatchObject({ code: 'lock-lost' });
  });

  test('refuses with store-unavailable, and undoes the acquire that arrives late', async () => {
    const { proxy, locks } = await redis.connectByProxy({ storeTimeoutMs: 500 });
    proxy.silence();
    for (const waitMs of [0, 1, 60_000]) {
      const call = locks.withLock({ name: 'late', waitMs, leaseMs: 600_000 }, never);
      await expect(call).rejects.toMatchObject({ code: 'store-unavailable' });
    }
    proxy.resume();
    expect(await locks.withLock({ name: 'late' }, () => 'ran')).toBe('ran');
  });

  test('ends a wait with store-unavailable', async () => {
    const { proxy, locks } = await redis.connectByProxy({ storeTimeoutMs: 500 });
    const holder = await hold(await redis.connect(), { name: 'waiting' });
    const waiter = locks.withLock({ name: 'waiting' }, never);
    await redis.waiting('waiting', 1);
    proxy.silence();
    await expect(waiter).rejects.toMatchObject({ code: 'store-unavailable' });
    await holder.release();
  });

  test('does not fail work that ended in time, and releases when it is back', async () => {
    const { proxy, locks } = await redis.connectByProxy({ storeTimeoutMs: 500 });
    const call = locks.withLock({ name: 'in time', leaseMs: 600_000 }, () => (proxy.silence(), 'done'));
    expect(await call).toBe('done');
    proxy.resume();
    await gone('in time');
  });
});

describe('a lost reply', () => {
  test.each([0, 5000])('to acquire does not make a caller wait on itself (waitMs %i)', async (waitMs) => {
    const { proxy, locks } = await redis.connectByProxy();
    const lost = proxy.loseReplyTo(/acquire/);
    expect(await locks.withLock({ name: 'self', waitMs }, () => 'ran')).toBe('ran');
    await lost;
  });

  test('to release is no false alarm, and does not free the next holder', async () => {
    const { proxy, locks } = await redis.connectByProxy();
    const holder = await hold(locks, { name: 'twice' });
    const next = hold(await redis.connect(), { name: 'twice' });
    await redis.waiting('twice', 1);
    await Promise.all([proxy.loseReplyTo(/release/), holder.release()]);
    expect(await probe(locks, { name: 'twice' })).toBe('locked');
    await (await next).release();
  });

  test('to a renewal, racing the release, is no false alarm', async () => {
    const { proxy, locks } = await redis.connectByProxy();
    const holder = await hold(locks, { name: 'race', leaseMs: 2400 });
    await proxy.loseReplyTo(/renew/);
    await holder.release();
    expect([await probe(locks, { name: 'race' }), holder.signal.aborted]).toEqual(['free', false]);
  });
});

test('releases that fall around a renewal raise no alarm and leave nothing', async () => {
  const locks = await redis.connect();
  const signals = await Promise.all(
    Array.from({ length: 60 }, (_, i) =>
      locks.withLock({ name: 'around', key: [i], leaseMs: 1800 }, ({ signal }) => sleep(570 + i, signal)),
    ),
  );
  expect(await redis.server.admin.keys('*around*')).toEqual([]);
  expect(signals.filter((signal) => signal.aborted)).toEqual([]);
});

test('a waiter whose wake-up is lost finds its turn by polling', async () => {
  const locks = await redis.connect();
  const holder = await hold(locks, { name: 'deaf' });
  const waiter = locks.withLock({ name: 'deaf', leaseMs: 600_000 }, () => 'ran');
  await redis.listening(1);
  await redis.server.admin.acl('SETUSER', 'default', '-publish');
  onTestFinished(async () => {
    await redis.server.admin.acl('SETUSER', 'default', '+publish');
  });
  await holder.release();
  expect(await waiter).toBe('ran');
});

test('a user that may not subscribe is warned, and still served', async () => {
  await redis.server.admin.acl('SETUSER', 'plain', 'on', 'nopass', '~*', 'resetchannels', '+@all');
  const warned = new Promise((resolve) => vi.spyOn(process, 'emitWarning').mockImplementationOnce(resolve));
  const locks = await redis.connect({ username: 'plain', password: 'any' });
  const calls = [1, 2, 3].map((n) => locks.withLock({ name: 'acl' }, () => n));
  expect(await Promise.all(calls)).toEqual([1, 2, 3]);
  expect(await warned).toContain('&submit-once:*');
});

test('the subscriber comes back after its connection is cut, and ends with the locks', async () => {
  const { proxy, locks } = await redis.connectByProxy();
  await Promise.all([1, 2].map(() => locks.withLock({ name: 'cut' }, () => {})));
  await redis.listening(1);
  const subscriberId = async () =>
    /^id=(\d+)/.exec(String(await redis.server.admin.client('LIST', 'TYPE', 'PUBSUB')));
  const [before] = (await subscriberId())!;
  proxy.cut();
  await until(async () => ((await subscriberId())?.[0] ?? before) !== before);
  await locks.close();
  expect(await redis.listening(0)).toBe(true);
});

test('waiters that Redis has forgotten all join again, and are served in their old order', async () => {
  const locks = await redis.connect();
  const holder = await hold(await redis.connect(), { name: 'forgotten' });
  const order: number[] = [];
  const calls = Array.from({ length: 100 }, (_, i) =>
    locks.withLock({ name: 'forgotten', leaseMs: 600_000 }, () => order.push(i)),
  );
  await redis.waiting('forgotten', 100);
  await redis.server.admin.flushall();
  await Promise.all(calls);
  expect(order).toEqual([...calls.keys()]);
  await expect(holder.release()).rejects.toMatchObject({ code: 'lock-lost' });
});

test('SCRIPT FLUSH under a holder changes nothing', async () => {
  const locks = await redis.connect();
  await locks.withLock({ name: 'flush' }, () => redis.server.admin.script('FLUSH'));
  expect(await probe(locks, { name: 'flush' })).toBe('free');
});

describe('lock-lost is reported', () => {
  test('when work blocks the event loop past the lease', async () => {
    const locks = await redis.connect();
    const call = locks.withLock({ name: 'blocked', leaseMs: 400 }, () => blockFor(500));
    await expect(call).rejects.toMatchObject({ code: 'lock-lost' });
  });

  test('by the next renewal, when Redis has dropped the lock', async () => {
    const holder = await hold(await redis.connect(), { name: 'dropped', leaseMs: 900 });
    await Promise.all([once(holder.signal, 'abort'), redis.server.admin.flushall()]);
    await expect(holder.release()).rejects.toMatchObject({ code: 'lock-lost' });
  });

  test('at release, when Redis restarted during short work; and fences still grow', async () => {
    const locks = await redis.connect();
    const holder = await hold(locks, { name: 'restart', leaseMs: 600_000 });
    await redis.server.restart();
    expect(await locks.withLock({ name: 'restart' }, ({ fence }) => fence)).toBeGreaterThan(holder.fence);
    await expect(holder.release()).rejects.toMatchObject({ code: 'lock-lost' });
  });
});
