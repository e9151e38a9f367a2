// Gives Bob each item whose id it is sent, and answers with whether that worked.
import { Redis } from 'ioredis';
import { redisLocks } from 'submit-once/redis';
import { Market } from '../app.js';
import { redisItems } from './redis-items.js';

const redis = new Redis(process.env.REDIS_URL!);
const market = new Market(redisLocks(redis), redisItems(redis));
process.on('message', async (id: string) => {
  process.send!({ id, done: await market.transfer({ item: { id }, from: 'ann', to: 'bob' }) });
});
process.send!('ready');
