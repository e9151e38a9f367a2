import { Redis } from 'ioredis';
import { startRedis } from '../../../test/support/redis-server.js';

/** A client of the Redis at `REDIS_URL`, or of a redis-server that is started for this run. */
export async function sceneRedis() {
  const url = process.env['REDIS_URL'];
  if (url) {
    const redis = new Redis(url);
    return { redis, stop: async () => redis.disconnect() };
  }
  const server = await startRedis();
  return { redis: server.connect(), stop: server.stop };
}
