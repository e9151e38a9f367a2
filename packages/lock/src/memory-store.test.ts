import { describe, expect, test } from 'vitest';
import { lockContract } from '../test/contract.js';
import { blockFor } from '../test/block.js';
import { memoryLocks } from './index.js';

describe('in memory', () => {
  const locks = memoryLocks();
  lockContract(() => [locks, locks]);

  test('a blocked event loop loses no lock', async () => {
    expect(await locks.withLock({ name: 'n', leaseMs: 50 }, () => blockFor(120))).toBe('timed-out');
  });

  test('serves a line of 20,000 in order', async () => {
    const order: number[] = [];
    const calls = Array.from({ length: 20_000 }, (_, i) =>
      locks.withLock({ name: 'n' }, () => order.push(i)),
    );
    await Promise.all(calls);
    expect(order.filter((value, i) => value === i)).toHaveLength(20_000);
  });
});
