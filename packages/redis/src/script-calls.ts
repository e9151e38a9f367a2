import type { Cluster, Redis } from 'ioredis';
import { createHash } from 'node:crypto';
import { assemble, type Script } from './script.js';

export type RedisClient = Redis | Cluster;
/** What a step returns. Lua strings arrive as Buffers, and `false` as null. */
export type Reply = Buffer | number | null | Reply[];

/** A step that says yes or no returns 1 for yes. */
export const isYes = (reply: Reply | undefined): boolean => reply === 1;

/** Runs a step, and gives what `read` makes of its reply. In a Cluster, all its keys must carry the hash tag `tag`. */
export type CallStep<Name> = <Result>(
  name: Name,
  tag: string,
  keys: string[],
  args: string[],
  read: (reply: Reply) => Result | Promise<Result>,
  bytes?: Bytes,
) => Promise<Result>;

/** A string stands for its UTF-8. */
export type Bytes = Buffer | string;

export interface CallOptions {
  /** Splits the steps under way over two calls, so that Node and Redis work at the same time. It costs CPU. */
  overlap?: boolean;
  /** Gives a better error for one that the script is known to raise. */
  explain?: (error: unknown) => unknown;
}

interface Caller {
  read: (reply: Reply) => unknown;
  resolve: (result: never) => void;
  reject: (error: unknown) => void;
}

interface Batch {
  keys: string[];
  args: string[];
  bytes: Bytes[];
  callers: Caller[];
  sharedKey: string | undefined;
}

// Bounds how long one call keeps Redis busy.
const MOST_STEPS = 128;
// Below this, one more call costs more than overlapping saves.
const FEWEST_STEPS = 4;

/** It shrinks only slowly, because fewer steps are under way for a moment when two replies come together. */
const halfOf = (underWay: number, lastHalf: number): number =>
  Math.min(Math.max(underWay / 2, lastHalf * 0.99, FEWEST_STEPS), MOST_STEPS);

/** Lua's strings are Buffers here, so a string is a number under ioredis's `stringNumbers` option. */
const toReply = (raw: Reply | string): Reply =>
  typeof raw === 'string' ? Number(raw) : Array.isArray(raw) ? raw.map(toReply) : raw;

function answer({ read, resolve, reject }: Caller, reply: Reply): void {
  try {
    resolve(read(toReply(reply)) as never);
  } catch (error) {
    reject(error);
  }
}

/**
 * Gathers the steps of one event-loop turn into one script call (one per hash tag in a Cluster), in the
 * order they were made. A failed call rejects all its steps, though some may have run, and ioredis
 * re-sends a call whose reply was lost: so every step must be safe to repeat.
 */
export function scriptCalls<Name extends string>(
  redis: RedisClient,
  script: Script<Name>,
  { overlap, explain }: CallOptions,
): CallStep<Name> {
  const { steps, sharedKey } = script;
  const lua = assemble(script);
  const command = `submitOnce${createHash('sha1').update(lua).digest('hex')}`;
  redis.defineCommand(command, { lua });
  // The steps are gathered already, and a Cluster's auto-pipelining would route a call by its key count.
  const ignored = redis.options.autoPipeliningIgnoredCommands ?? [];
  redis.options.autoPipeliningIgnoredCommands = [...new Set([...ignored, command, `${command}Buffer`])];
  type Command = (keyCount: number, keys: string[], args: string, bytes: Bytes[]) => Promise<Reply[]>;
  const run = (redis as unknown as Record<string, Command>)[`${command}Buffer`]!.bind(redis);
  const batches = new Map<string, Batch>();
  let underWay = 0;
  let stepsPerCall = overlap ? FEWEST_STEPS : MOST_STEPS;

  function settle({ callers }: Batch, each: (caller: Caller, at: number) => void): void {
    if (overlap) stepsPerCall = halfOf(underWay, stepsPerCall);
    underWay -= callers.length;
    callers.forEach(each);
  }

  function send(group: string, batch: Batch): void {
    if (batches.get(group) !== batch) return;
    batches.delete(group);
    if (batch.sharedKey) batch.keys.push(batch.sharedKey);
    run(batch.keys.length, batch.keys, JSON.stringify(batch.args), batch.bytes).then(
      (replies) => settle(batch, (caller, at) => answer(caller, replies[at] ?? null)),
      (error: unknown) => settle(batch, (caller) => caller.reject(explain?.(error) ?? error)),
    );
  }

  return (name, tag, keys, args, read, bytes) =>
    new Promise((resolve, reject) => {
      const group = redis.isCluster ? tag : '';
      let batch = batches.get(group);
      if (!batch) {
        batch = { keys: [], args: [], bytes: [], callers: [], sharedKey: undefined };
        batches.set(group, batch);
        setImmediate(send, group, batch);
      }
      batch.keys.push(...keys);
      batch.args.push(name, ...args);
      if (bytes) batch.bytes.push(bytes);
      if (steps[name].shares) batch.sharedKey ??= sharedKey!(tag);
      underWay += 1;
      if (batch.callers.push({ read, resolve, reject }) >= stepsPerCall) send(group, batch);
    });
}
