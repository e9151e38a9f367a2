import type { Cluster, Redis } from 'ioredis';
import { redisLocks, redisStore } from 'submit-once/redis';

export const open = (redis: Redis | Cluster): unknown => [redisStore(redis), redisLocks(redis)];

// @ts-expect-error It takes a client.
redisStore('redis://localhost');
