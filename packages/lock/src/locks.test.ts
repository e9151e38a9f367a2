import { getEventListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { gate } from '../../../test/support/until.js';
import { blockFor } from '../test/block.js';
import { hold, never, probe, settled } from '../test/holding.js';
import { createLocks, memoryLocks, type LockStore, type TurnListener } from './index.js';
import { openMemoryStore } from './memory-store.js';

const name = 'item';

/** Memory locks with some steps replaced. */
const alteredLocks = (alter: (store: LockStore, listener: TurnListener) => Partial<LockStore>) =>
  createLocks((listener) => {
    const store = openMemoryStore(listener);
    return { ...store, ...alter(store, listener) };
  });

describe('bad input', () => {
  test.each([undefined, null, NaN, {}, ['a'], () => {}])('refuses the key part %s', async (part) => {
    await expect(memoryLocks().withLock({ name, key: ['a', part as any] }, never)).rejects.toThrow(
      /key\[1\] of the lock "item" is .*nothing was run/,
    );
  });

  test.each([{ name: '' }, { key: 'a' }, { waitMs: -1 }, { leaseMs: 10 }, { signal: {} }, { wait: 1 }])(
    'names the wrong option in %o',
    async (wrong) => {
      const call = memoryLocks().withLock({ name, ...wrong } as any, never);
      await expect(call).rejects.toThrow(`"${Object.keys(wrong)[0]}"`);
    },
  );

  test('refuses a call without work', async () => {
    await expect(memoryLocks().withLock({ name }, undefined as any)).rejects.toThrow('second argument');
  });
});

describe("the caller's signal", () => {
  test('keeps even a free lock from being taken once it has aborted', async () => {
    await expect(memoryLocks().withLock({ name, signal: AbortSignal.abort('gone') }, never)).rejects.toBe(
      'gone',
    );
  });

  test('has one listener however many wait, and none afterwards', async () => {
    const locks = memoryLocks();
    const { signal } = new AbortController();
    const calls = Array.from({ length: 30 }, () => locks.withLock({ name, signal }, () => {}));
    expect(getEventListeners(signal, 'abort')).toHaveLength(1);
    await Promise.all(calls);
    expect(getEventListeners(signal, 'abort')).toHaveLength(0);
  });

  test('does not take the lock from work that has begun', async () => {
    const locks = memoryLocks();
    const caller = new AbortController();
    const holder = await hold(locks, { name, signal: caller.signal });
    caller.abort();
    expect([await probe(locks, { name }), holder.signal.aborted]).toEqual(['locked', false]);
    await holder.release();
  });
});

test('a nested call that gives up on its turn leaves the lock with the others', async () => {
  const locks = memoryLocks();
  await locks.withLock({ name }, async () => {
    const sibling = await hold(locks, { name });
    expect(await probe(locks, { name })).toBe('locked');
    await sibling.release();
    expect(await probe(locks, { name })).toBe('free');
  });
  expect(await probe(locks, { name })).toBe('free');
});

test('current() gives the innermost lock, and throws outside one', async () => {
  const locks = memoryLocks();
  await locks.withLock({ name }, async (outer) => {
    await locks.withLock({ name: 'other' }, (inner) => expect(locks.current()).toBe(inner));
    expect(locks.current()).toBe(outer);
  });
  expect(() => locks.current()).toThrow('outside');
});

test('close() turns waiters and new calls away, and lets running work end', async () => {
  const locks = memoryLocks();
  const goOn = gate();
  const running = locks.withLock({ name }, () => goOn.opened.then(() => probe(locks, { name })));
  const waiter = locks.withLock({ name }, never);
  await settled(locks, { name });
  let closed = false;
  const closing = locks.close().then(() => (closed = true));
  await expect(waiter).rejects.toMatchObject({ code: 'store-unavailable' });
  expect(await probe(locks, { name: 'other' })).toBe('store-unavailable');
  await sleep(1);
  expect(closed).toBe(false);
  goOn.open();
  expect(await running).toBe('free');
  await closing;
});

describe('a lost lock', () => {
  const aborted = (signal: AbortSignal) =>
    new Promise((resolve) => signal.addEventListener('abort', resolve));
  const options = { name, leaseMs: 300 };

  test('is reported with what the work returned or threw', async () => {
    const locks = alteredLocks(() => ({ renew: async () => false }));
    const returns = locks.withLock(options, ({ signal }) => aborted(signal).then(() => 7));
    await expect(returns).rejects.toMatchObject({ code: 'lock-lost', result: 7 });
    const throws = locks.withLock(options, ({ signal }) => aborted(signal).then(() => Promise.reject('why')));
    await expect(throws).rejects.toMatchObject({ code: 'lock-lost', cause: 'why' });
  });

  test('is not re-entered', async () => {
    const locks = alteredLocks(() => ({ renew: async () => false }));
    const call = locks.withLock(options, async ({ signal }) => {
      await aborted(signal);
      return locks.withLock(options, never).catch((error) => [error.code, error.cause]);
    });
    await expect(call).rejects.toMatchObject({ result: ['lock-lost', undefined] });
  });
});

describe('an old grant', () => {
  test('is confirmed before the work begins', async () => {
    const asked: string[] = [];
    const locks = alteredLocks((store) => ({
      acquire: (lock, ...rest) => (asked.push(lock), store.acquire(lock, ...rest)),
    }));
    await Promise.all([
      locks.withLock({ name: 'first' }, () => blockFor(300)),
      locks.withLock({ name: 'second', leaseMs: 400 }, () => asked.push('ran')),
    ]);
    expect(asked).toEqual(['["first"]', '["second"]', '["second"]', 'ran']);
  });

  test('is given up if every answer is too slow for the lease', async () => {
    const locks = alteredLocks((store) => ({ acquire: (...step) => sleep(40, store.acquire(...step)) }));
    await expect(locks.withLock({ name, leaseMs: 50 }, never)).rejects.toThrow('raise leaseMs');
    expect(await probe(locks, { name })).toBe('free');
  });

  test('is not taken from a late wake-up', async () => {
    let wake!: TurnListener['onTurn'];
    const locks = alteredLocks((_, listener) => ((wake = listener.onTurn), {}));
    const holder = await hold(locks, { name });
    const waiter = locks.withLock({ name, waitMs: 50 }, never);
    await settled(locks, { name });
    wake(2, holder.fence - 1);
    await expect(waiter).rejects.toMatchObject({ code: 'locked' });
    await holder.release();
  });
});
