import { expect, test } from 'vitest';
import { createLocks } from './index.js';
import { openMemoryStore } from './memory-store.js';

const locksWith = (changes) =>
  createLocks((listener) => ({ ...openMemoryStore(listener), ...changes }), { storeTimeoutMs: 20 });

function throwing(): never {
  throw new Error('The store is broken.');
}

test.for([
  ['throws at once', throwing],
  ['gives no promise', () => 'released'],
] as const)("work keeps its result if a store's release %s", async ([, release]) => {
  const locks = locksWith({ release });
  expect(await locks.withLock({ name: 'n' }, () => 'paid')).toBe('paid');
  await locks.close();
});

test.for([
  ['throws at once', throwing],
  ['never answers', () => new Promise(() => {})],
] as const)('a store whose acquire %s, and whose release throws, is unavailable', async ([, acquire]) => {
  const locks = locksWith({ acquire, release: throwing });
  await expect(locks.withLock({ name: 'n' }, () => 'paid')).rejects.toMatchObject({
    code: 'store-unavailable',
  });
  await locks.close();
});
