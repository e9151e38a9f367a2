// A worker in its own process. It appends each run to a list in Redis, which stands for the app's records.
import { Redis } from 'ioredis';
import { redisStore } from '../../redis/src/index.js';
import { createQueue } from '../src/index.js';

const { PORT, NAME, LEASE_MS, RECOVER, HANG } = process.env;
const redis = new Redis({ host: '127.0.0.1', port: Number(PORT) }).on('error', () => {});
const queue = createQueue({
  name: NAME!,
  redis,
  store: redisStore(redis),
  leaseMs: Number(LEASE_MS ?? 10_000),
});

queue.work(
  async (data, { id }) => {
    await redis.rpush(`runs:${NAME}:${id}`, Date.now());
    if (HANG) await new Promise(() => {});
    return { echo: data };
  },
  RECOVER
    ? {
        recover: async (_, { id }) =>
          (await redis.exists(`runs:${NAME}:${id}`)) ? { result: 'recovered' } : 'rerun',
      }
    : {},
);

process.on('message', async (message: any) => {
  if (message === 'close') {
    await queue.close();
    redis.disconnect();
    return process.disconnect();
  }
  process.send!(
    await Promise.all(Array.from({ length: message.times }, () => queue.add(...(message.add as [any, any])))),
  );
});
process.send!('ready');
