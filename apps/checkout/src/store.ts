import { Redis } from 'ioredis';
import { redisStore } from 'submit-once/redis';
import { memoryStore, type SubmissionStore } from 'submit-once/server';

/** Redis, if there is a URL. The memory store serves one process, and forgets everything when it ends. */
export function openStore(redisUrl: string | undefined): SubmissionStore {
  if (!redisUrl) return memoryStore();
  const redis = new Redis(redisUrl);
  redis.on('error', (error: NodeJS.ErrnoException) => console.error(`Redis: ${error.message || error.code}`));
  return redisStore(redis);
}
