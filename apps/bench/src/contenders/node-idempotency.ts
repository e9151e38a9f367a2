import { Idempotency } from '@node-idempotency/core';
import { RedisStorageAdapter } from '@node-idempotency/storage-adapter-redis';
import type { Redis } from 'ioredis';
import type { Mount } from './mount.js';

type Storage = ConstructorParameters<typeof Idempotency>[0];

const onIoredis = (redis: Redis): Storage => ({
  setIfNotExists: async (key, value, options) =>
    (await redis.set(key, value, 'PX', options!.ttl!, 'NX')) !== null,
  set: async (key, value, { ttl }) => {
    await redis.set(key, value, 'PX', ttl!);
  },
  get: async (key) => (await redis.get(key)) ?? undefined,
});

async function onNodeRedis(port: number): Promise<Storage> {
  const adapter = new RedisStorageAdapter({ socket: { host: '127.0.0.1', port } });
  await adapter.connect();
  return adapter;
}

/** Called from the handler itself, which costs less than middleware that patches the response. */
export const mount: Mount = async ({ app, pay, port, ioredis, awaitsStore }) => {
  const idempotency = new Idempotency(ioredis ? onIoredis(ioredis) : await onNodeRedis(port));
  app.post('/pay', async (req, res) => {
    const request = { headers: req.headers, path: req.url, method: req.method, body: req.body };
    const stored = await idempotency.onRequest(request);
    if (stored) return void res.status(Number(stored.additional?.['status'])).json(stored.body);
    const body = pay();
    const storing = idempotency.onResponse(request, { body, additional: { status: 201 } });
    if (awaitsStore) await storing;
    res.status(201).json(body);
  });
};
