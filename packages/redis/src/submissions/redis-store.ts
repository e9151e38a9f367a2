import { urlAlphabet } from 'nanoid';
import { aBoolean, checkOptions, optional, setupError } from '../../../core/src/options.js';
import type { Claim, Standing, SubmissionStore } from '../../../server/src/store.js';
import { aRedisClient, scriptCalls, type Argument, type RedisClient } from '../script-calls.js';
import { heartbeat } from './heartbeat.js';
import { decodeRecord, encodeFinished } from './records.js';
import { helpers, INFO_DENIED, STEPS } from './steps.js';

export interface RedisStoreOptions {
  /**
   * Ties each token to the Redis incarnation that issued it, which needs the INFO command. Without it, a
   * snapshot restore or a failover can make a spent token valid again. Default true.
   */
  rollbackCheck?: boolean;
}

const shardOf = (id: string): string => id[0]!;
const tokenKey = (id: string): string => `so:{${shardOf(id)}}t${id.slice(1)}`;
const recordKey = (id: string): string => `so:{${shardOf(id)}}r${id.slice(1)}`;

/** The record outlives its lease by `resultTtlMs`, so that a dead run stays unknown for that long. */
const leaseArgs = ({ attempt, lifetimes }: Claim): Argument[] => [
  attempt,
  lifetimes.leaseMs,
  lifetimes.leaseMs + lifetimes.resultTtlMs,
];
const holdArgs = (claim: Claim): Argument[] => [claim.route + claim.body, ...leaseArgs(claim)];

function explain(error: unknown): never {
  if (!String(error).includes(INFO_DENIED)) throw error;
  throw setupError(
    'Redis does not let this user run INFO, which guards against restores and failovers. Allow it ' +
      '(ACL SETUSER <user> +info), or accept that risk with redisStore(redis, { rollbackCheck: false }).',
  );
}

/**
 * Keeps tokens and records in Redis: one server, Sentinel or Cluster. The client's `keyPrefix` applies.
 *
 * @example
 * createGuard({ store: redisStore(new Redis(process.env.REDIS_URL)), subject: (req) => req.user?.id });
 */
export function redisStore(redis: RedisClient, options: RedisStoreOptions = {}): SubmissionStore {
  checkOptions('redisStore', { redis }, { redis: aRedisClient });
  checkOptions('redisStore', options, { rollbackCheck: optional(aBoolean) });
  const call = scriptCalls(redis, helpers(options.rollbackCheck ?? true), STEPS);
  // A Cluster script can only reach its own slot, so each shard has its own marker there.
  const markerShards = redis.isCluster ? urlAlphabet.split('') : ['0'];
  const markerKey = (shard: string): string => `so:{${redis.isCluster ? shard : '0'}}intact`;

  async function read(id: string): Promise<Standing> {
    const shard = shardOf(id);
    const found = await call('read', shard, [tokenKey(id), recordKey(id), markerKey(shard)], []).catch(
      explain,
    );
    if (found === null) return { state: 'issued' };
    return typeof found === 'number' ? { state: 'invalid', intactMs: found } : decodeRecord(found as Buffer);
  }

  const onRecord = async (step: keyof typeof STEPS, { id }: Claim, args: Argument[]): Promise<boolean> =>
    (await call(step, shardOf(id), [recordKey(id)], args)) === 1;

  return {
    read,

    async issue(id, tokenTtlMs) {
      await call('issue', shardOf(id), [tokenKey(id)], [tokenTtlMs]).catch(explain);
    },

    async claim(claim, nextId) {
      const { id, lifetimes } = claim;
      const keys = [tokenKey(id), recordKey(id)];
      const step = nextId
        ? call('claim', shardOf(id), [...keys, tokenKey(nextId)], [...holdArgs(claim), lifetimes.tokenTtlMs])
        : call('claimKey', shardOf(id), keys, holdArgs(claim));
      const found = await step.catch(explain);
      if (found === 1) return { state: 'claimed', nextIssued: !!nextId };
      return found ? decodeRecord(found as Buffer) : read(id);
    },

    takeOver: (claim) => onRecord('takeOver', claim, holdArgs(claim)),
    adopt: (claim) => onRecord('adopt', claim, holdArgs(claim)),
    renew: (claim) => onRecord('renew', claim, leaseArgs(claim)),

    async finish(claim, answer) {
      const { id, attempt, lifetimes } = claim;
      const args = [attempt, encodeFinished(claim, answer), lifetimes.resultTtlMs];
      return (await call('finish', shardOf(id), [tokenKey(id), recordKey(id)], args)) === 1;
    },

    async abandon(claim) {
      await onRecord('abandon', claim, [claim.attempt]);
    },

    async release({ id, attempt, lifetimes }) {
      await call('release', shardOf(id), [tokenKey(id), recordKey(id)], [attempt, lifetimes.tokenTtlMs]);
    },

    open: heartbeat(redis, () =>
      Promise.all(markerShards.map((shard) => call('heartbeat', shard, [markerKey(shard)], []))),
    ),
  };
}
