// Takes each lock that it is sent the options of, and never lets go.
import { Redis } from 'ioredis';
import type { LockOptions } from '../../../lock/src/index.js';
import { redisLocks } from '../../src/locks/redis-locks.js';

const redis = new Redis(process.env.REDIS_URL!);
const locks = redisLocks(redis);
process.on('message', (options: LockOptions) => {
  locks
    .withLock(options, ({ signal, fence }) => {
      process.send!({ fence });
      return new Promise((resolve) => signal.addEventListener('abort', resolve));
    })
    .catch((error) => process.send!({ code: error.code }));
});
await redis.ping();
process.send!('ready');
