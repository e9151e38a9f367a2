export { redisLocks } from './locks/redis-locks.js';
