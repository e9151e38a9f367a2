import type { Redis } from 'ioredis';
import type { Items } from '../app.js';

/** A table that two processes can share. It does not check fences, so only the lock protects it. */
export const redisItems = (redis: Redis, beforeSave = async () => {}): Items => ({
  load: async (id) => JSON.parse((await redis.get(`item:${id}`))!),
  async save(id, item) {
    await beforeSave();
    await redis.set(`item:${id}`, JSON.stringify(item));
  },
});
