import { urlAlphabet } from 'nanoid';
import { aBoolean, aRedisClient, checkOptions, optional, setupError } from '../../../core/src/options.js';
import type { Claim, ClaimResult, Standing, SubmissionStore } from '../../../server/src/store.js';
import { isYes, scriptCalls, type RedisClient, type Reply } from '../script-calls.js';
import { heartbeat } from './heartbeat.js';
import { decodeRecord, encodeFinished } from './records.js';
import { helpers, INFO_DENIED, STEPS } from './steps.js';

/** The options of {@link redisStore}. */
export interface RedisStoreOptions {
  /**
   * Ties each token to the Redis incarnation that issued it, which needs the INFO command. Without it, a
   * snapshot restore or a failover can make a spent token valid again. Default true.
   */
  rollbackCheck?: boolean;
}

type StepName = keyof typeof STEPS;

const shardOf = (id: string): string => id[0]!;
const tokenKey = (id: string): string => `so:{${shardOf(id)}}t${id.slice(1)}`;
const recordKey = (id: string): string => `so:{${shardOf(id)}}r${id.slice(1)}`;

/** The record outlives its lease by `resultTtlMs`, so that a dead run stays unknown for that long. */
const holdArgs = ({ route, body, attempt, lifetimes }: Claim): string[] => [
  route + body,
  attempt,
  `${lifetimes.leaseMs}`,
  `${lifetimes.leaseMs + lifetimes.resultTtlMs}`,
];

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

  const onBoth = (step: StepName, id: string, args: string[], bytes?: Buffer): Promise<Reply> =>
    call(step, shardOf(id), [tokenKey(id), recordKey(id)], args, bytes);
  const onRecord = (step: StepName, { id }: Claim, args: string[]): Promise<boolean> =>
    call(step, shardOf(id), [recordKey(id)], args).then(isYes);

  async function read(id: string): Promise<Standing> {
    const keys = [tokenKey(id), recordKey(id), markerKey(shardOf(id))];
    const found = await call('read', shardOf(id), keys, []).catch(explain);
    if (found === null) return { state: 'issued' };
    return typeof found === 'number' ? { state: 'invalid', intactMs: found } : decodeRecord(found as Buffer);
  }

  function claimToken(claim: Claim, nextId: string): Promise<Reply> {
    const { id, lifetimes } = claim;
    const args = holdArgs(claim);
    args.push(`${lifetimes.tokenTtlMs}`);
    return call('claim', shardOf(id), [tokenKey(id), recordKey(id), tokenKey(nextId)], args);
  }

  return {
    read,

    async issue(id, tokenTtlMs) {
      await call('issue', shardOf(id), [tokenKey(id)], [`${tokenTtlMs}`]).catch(explain);
    },

    claim(claim, nextId) {
      const step = nextId ? claimToken(claim, nextId) : onBoth('claimKey', claim.id, holdArgs(claim));
      return step.then((found): ClaimResult | Promise<Standing> => {
        if (isYes(found)) return { state: 'claimed', nextIssued: !!nextId };
        return found ? decodeRecord(found as Buffer) : read(claim.id);
      }, explain);
    },

    takeOver: (claim) => onRecord('takeOver', claim, holdArgs(claim)),
    adopt: (claim) => onRecord('adopt', claim, holdArgs(claim)),
    renew: (claim) => onRecord('renew', claim, holdArgs(claim).slice(1)),

    finish(claim, answer) {
      const args = [claim.attempt, `${claim.lifetimes.resultTtlMs}`];
      return onBoth('finish', claim.id, args, encodeFinished(claim, answer)).then(isYes);
    },

    async abandon(claim) {
      await onRecord('abandon', claim, [claim.attempt]);
    },

    async release({ id, attempt, lifetimes }) {
      await onBoth('release', id, [attempt, `${lifetimes.tokenTtlMs}`]);
    },

    open: heartbeat(redis, () =>
      Promise.all(markerShards.map((shard) => call('heartbeat', shard, [markerKey(shard)], []))),
    ),
  };
}
