import type { Cluster, Redis } from 'ioredis';

export type RedisClient = Redis | Cluster;

/**
 * BullMQ refuses a key prefix and a limit on retries, needs its scripts' numbers as numbers, and makes
 * blocking reads that outlast any command timeout.
 */
const FOR_BULLMQ = {
  keyPrefix: '',
  maxRetriesPerRequest: null,
  commandTimeout: undefined,
  socketTimeout: undefined,
  enableOfflineQueue: true,
  autoResendUnfulfilledCommands: true,
  enableAutoPipelining: false,
  lazyConnect: false,
  stringNumbers: false,
} as const;

const isCluster = (redis: RedisClient): redis is Cluster => redis.isCluster;

/** A second connection to the app's Redis, set up as BullMQ needs it. The app's own client is left as it is. */
export function connectionLike(redis: RedisClient): RedisClient {
  const connection = isCluster(redis)
    ? redis.duplicate([], {
        ...FOR_BULLMQ,
        scaleReads: 'master',
        redisOptions: { ...redis.options.redisOptions, ...FOR_BULLMQ },
      })
    : redis.duplicate(FOR_BULLMQ);
  // BullMQ reports the errors of an open connection. This keeps ioredis from printing those of a closed one.
  return connection.on('error', () => {});
}
