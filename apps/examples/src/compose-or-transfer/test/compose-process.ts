// Composes the ring, and stops between its check and its save until it is sent a message.
import { Redis } from 'ioredis';
import { once } from 'node:events';
import { redisLocks } from 'submit-once/redis';
import { compose } from '../app.js';
import { redisItems } from './redis-items.js';

const redis = new Redis(process.env.REDIS_URL!);
const items = redisItems(redis, async () => {
  process.send!('checked');
  await once(process, 'message');
});
process.send!({ done: await compose(redisLocks(redis), items, 'ring', 'ann') });
