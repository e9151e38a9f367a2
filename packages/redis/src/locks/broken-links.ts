import type { RedisClient } from '../script-calls.js';

/** Counts a client's closed connections. ioredis sends a command twice only after one. */
export function brokenLinks(redis: RedisClient): { count(): number; stop(): void } {
  // A Cluster drops a node from its pool when the connection to it closes.
  const event = redis.isCluster ? '-node' : 'close';
  let count = 0;
  const onBreak = (): number => count++;
  redis.on(event, onBreak);
  return { count: () => count, stop: () => void redis.off(event, onBreak) };
}
