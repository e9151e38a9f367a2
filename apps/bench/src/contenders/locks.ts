import type { Redis } from 'ioredis';

export type WithLock = (key: string, work: () => Promise<void>) => Promise<unknown>;

const LEASE_MS = 10_000;
const WAIT_MS = 60_000;
// The shortest pause a timer can make, which gives a polling lock its lowest waits.
const POLL_MS = 1;

export const LOCKS = {
  async 'submit-once'(redis) {
    const { redisLocks } = await import('submit-once/redis');
    const locks = redisLocks(redis);
    return (key, work) =>
      locks.withLock({ name: 'bench', key: [key], waitMs: WAIT_MS, leaseMs: LEASE_MS }, work);
  },

  async '@verrou/core'(redis) {
    const { LockFactory } = await import('@verrou/core');
    const { RedisStore } = await import('@verrou/core/drivers/redis');
    const retry = { delay: POLL_MS, timeout: WAIT_MS };
    const locks = new LockFactory(new RedisStore({ connection: redis }), { retry });
    return (key, work) => locks.createLock(key, LEASE_MS).run(work);
  },

  async 'redis-semaphore'(redis) {
    const { Mutex } = await import('redis-semaphore');
    const options = { lockTimeout: LEASE_MS, acquireTimeout: WAIT_MS, retryInterval: POLL_MS };
    return async (key, work) => {
      const mutex = new Mutex(redis, key, options);
      await mutex.acquire();
      try {
        await work();
      } finally {
        await mutex.release();
      }
    };
  },
} satisfies Record<string, (redis: Redis) => Promise<WithLock>>;
