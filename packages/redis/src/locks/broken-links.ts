import type { Cluster } from 'ioredis';
import type { EventEmitter } from 'node:events';
import type { RedisClient } from '../script-calls.js';

/** Counts a client's closed connections. ioredis sends a command twice only after one. */
export function brokenLinks(redis: RedisClient): { count(): number; stop(): void } {
  let count = 0;
  const onClose = (): number => count++;
  const watch = (link: EventEmitter): EventEmitter => link.off('close', onClose).on('close', onClose);
  const links = (): EventEmitter[] => (redis.isCluster ? (redis as Cluster).nodes() : [redis]);

  links().forEach(watch);
  redis.on('+node', watch);
  return {
    count: () => count,
    stop() {
      redis.off('+node', watch);
      for (const link of links()) link.off('close', onClose);
    },
  };
}
