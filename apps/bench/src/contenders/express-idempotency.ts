import { getSharedIdempotencyService, idempotency, type IIdempotencyDataAdapter } from 'express-idempotency';
import redisAdapter from 'express-idempotency-redis-adapter';
import type { Redis } from 'ioredis';
import { DAY_SECONDS, type Mount } from './mount.js';

function onIoredis(redis: Redis): IIdempotencyDataAdapter {
  const write: IIdempotencyDataAdapter['create'] = async ({ idempotencyKey, ...record }) => {
    await redis.set(idempotencyKey, JSON.stringify(record), 'EX', DAY_SECONDS);
  };
  return {
    async findByIdempotencyKey(idempotencyKey) {
      const record = await redis.get(idempotencyKey);
      return record ? { idempotencyKey, ...JSON.parse(record) } : null;
    },
    create: write,
    update: write,
    delete: async (key) => {
      await redis.del(key);
    },
  };
}

async function onNodeRedis(port: number): Promise<IIdempotencyDataAdapter> {
  const adapter = new redisAdapter.default({ connectionConfig: { socket: { host: '127.0.0.1', port } } });
  await adapter.connect();
  return adapter;
}

export const mount: Mount = async ({ app, pay, port, ioredis }) => {
  const middleware = idempotency({ dataAdapter: ioredis ? onIoredis(ioredis) : await onNodeRedis(port) });
  const service = getSharedIdempotencyService();
  app.post('/pay', middleware, (req, res) => {
    if (!service.isHit(req)) res.status(201).json(pay());
  });
};
