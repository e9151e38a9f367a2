import type { Cluster, Redis } from 'ioredis';
import { createHash } from 'node:crypto';
import { having, type Rule } from '../../core/src/options.js';

export type RedisClient = Redis | Cluster;
export type Argument = string | number | Buffer;
/** What a step returns. Lua strings arrive as Buffers, and `false` as null. */
export type Reply = Buffer | number | null | Reply[];

export const aRedisClient: Rule = having('defineCommand', 'an ioredis client (Redis or Cluster)');

/** One atomic operation. Its Lua is a function body that sees its keys and arguments by name. */
export interface Step {
  keys: readonly string[];
  args: readonly string[];
  lua: string;
}

/** Runs a step. In a Cluster, all its keys must carry the hash tag `tag`. */
export type CallStep<Name> = (name: Name, tag: string, keys: string[], args: Argument[]) => Promise<Reply>;

interface Batch {
  keys: string[];
  args: Argument[];
  callers: { resolve: (reply: Reply) => void; reject: (error: unknown) => void }[];
}

// Redis's clock, read at most once per call: microseconds, and milliseconds.
const CLOCK = `
local micros
local function nowMicros()
  if not micros then
    local time = redis.call('TIME')
    micros = time[1] * 1000000 + time[2]
  end
  return micros
end
local function now() return math.floor(nowMicros() / 1000) end`;

/** ARGV holds each step's name, then its arguments; KEYS holds their keys in the same order. */
function assemble(helpers: string, steps: Record<string, Step>): string {
  const branches = Object.entries(steps).map(([name, { keys, args, lua }]) => {
    const values = [...keys.map((_, i) => `KEYS[k + ${i}]`), ...args.map((_, i) => `ARGV[a + ${i + 1}]`)];
    return `if name == '${name}' then
      reply = (function(${[...keys, ...args].join(', ')}) ${lua} \nend)(${values.join(', ')})
      k, a = k + ${keys.length}, a + ${args.length + 1}`;
  });
  return `${CLOCK}
    ${helpers}
    local replies, k, a = {}, 1, 1
    while a <= #ARGV do
      local name, reply = ARGV[a], nil
      ${branches.join('\nelse')}
      else error('no such step: ' .. name) end
      replies[#replies + 1] = reply or false
    end
    return replies`;
}

/**
 * Gathers the steps of one event-loop turn into one script call (one per hash tag in a Cluster), in the
 * order they were made. A failed call rejects all its steps, though some may have run, and ioredis
 * re-sends a call whose reply was lost: so every step must be safe to repeat.
 *
 * `stepsPerCall` bounds how long one call keeps Redis busy. Smaller calls cost more CPU, but let Node and
 * Redis work at the same time.
 */
export function scriptCalls<Name extends string>(
  redis: RedisClient,
  helpers: string,
  steps: Record<Name, Step>,
  stepsPerCall: number = 128,
): CallStep<Name> {
  const lua = assemble(helpers, steps);
  const command = `submitOnce${createHash('sha1').update(lua).digest('hex')}`;
  redis.defineCommand(command, { lua });
  type Script = (keyCount: number, keys: string[], args: Argument[]) => Promise<Reply[]>;
  const script = (redis as unknown as Record<string, Script>)[`${command}Buffer`]!.bind(redis);
  const batches = new Map<string, Batch>();

  function send(group: string, batch: Batch): void {
    if (batches.get(group) !== batch) return;
    batches.delete(group);
    script(batch.keys.length, batch.keys, batch.args).then(
      (replies) => batch.callers.forEach((caller, i) => caller.resolve(replies[i] ?? null)),
      (error: unknown) => batch.callers.forEach((caller) => caller.reject(error)),
    );
  }

  return (name, tag, keys, args) =>
    new Promise((resolve, reject) => {
      const group = redis.isCluster ? tag : '';
      let batch = batches.get(group);
      if (!batch) {
        batch = { keys: [], args: [], callers: [] };
        batches.set(group, batch);
        setImmediate(send, group, batch);
      }
      batch.keys.push(...keys);
      batch.args.push(name, ...args);
      if (batch.callers.push({ resolve, reject }) === stepsPerCall) send(group, batch);
    });
}
