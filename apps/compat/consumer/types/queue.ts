import type { Redis } from 'ioredis';
import { createQueue } from 'submit-once/queue';
import { redisStore } from 'submit-once/redis';

export function start(redis: Redis): void {
  const queue = createQueue<{ total: number }, string>({ name: 'orders', redis, store: redisStore(redis) });
  queue.work((order) => order.total.toFixed(2));
  // @ts-expect-error The data is the queue's kind.
  void queue.add('order-1', { total: '10' });
}
