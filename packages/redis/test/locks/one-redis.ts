import type { RedisOptions } from 'ioredis';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { startRedis, type RedisServer } from '../../../../test/support/redis-server.js';
import { startProxy } from '../../../../test/support/tcp-proxy.js';
import { until } from '../../../../test/support/until.js';
import type { LocksOptions } from '../../../lock/src/index.js';
import { redisLocks } from '../../src/locks/redis-locks.js';

export const keyOf = (name: string) => `submit-once:{lock0}:["${name}"]`;

/** One Redis for the file, and locks on it whose connections end with the test. */
export function sharedRedis() {
  const context = {
    server: undefined as unknown as RedisServer,
    async connect(options: RedisOptions = {}, locksOptions?: LocksOptions) {
      const redis = context.server.connect({ retryStrategy: () => 20, ...options });
      onTestFinished(() => redis.disconnect());
      await redis.ping();
      return redisLocks(redis, locksOptions);
    },
    async connectByProxy(locksOptions?: LocksOptions) {
      const proxy = await startProxy(context.server.port);
      onTestFinished(() => proxy.stop());
      const locks = await context.connect({ port: proxy.port }, locksOptions);
      onTestFinished(() => locks.close());
      return { proxy, locks };
    },
    /** Waits until the lock has this many waiters. */
    waiting: (name: string, count: number) =>
      until(async () => {
        const fields = await context.server.admin.hkeys(keyOf(name));
        return fields.filter((field) => field.startsWith('until:')).length === count;
      }),
    /** Waits until this many clients listen for hand-overs. */
    listening: (count: number) =>
      until(async () => (await context.server.admin.pubsub('CHANNELS')).length === count),
  };
  beforeAll(async () => void (context.server = await startRedis()));
  afterAll(() => context.server.stop());
  return context;
}
