import type { Cluster, Redis } from 'ioredis';
import { createHash } from 'node:crypto';

export type RedisClient = Redis | Cluster;
/** What a step returns. Lua strings arrive as Buffers, and `false` as null. */
export type Reply = Buffer | number | null | Reply[];

/** A step that says yes or no returns 1 for yes. */
export const isYes = (reply: Reply | undefined): boolean => reply === 1;

/** One atomic operation. Its Lua is a function body that sees its keys and arguments by name. */
export interface Step {
  keys: readonly string[];
  args: readonly string[];
  /** The name of one more argument, which may hold any bytes. */
  bytes?: string;
  lua: string;
}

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

export interface Script<Name extends string> {
  /** Lua that every step can use. */
  helpers: string;
  steps: Record<Name, Step>;
  /**
   * Bounds how long one call keeps Redis busy. Smaller calls cost more CPU, but let Node and Redis work at
   * the same time.
   */
  stepsPerCall: number;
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

/**
 * ARGV[1] is a JSON list of each step's name and arguments, because ioredis and Redis both pay for every
 * separate argument. The rest of ARGV holds the steps' bytes, and KEYS their keys, in the same order.
 */
function assemble(helpers: string, steps: Record<string, Step>): string {
  const definitions = Object.entries(steps).map(([name, { keys, args, bytes, lua }]) => {
    const names = [...keys, ...args, ...(bytes ? [bytes] : [])];
    const values = [
      ...keys.map((_, i) => `KEYS[k + ${i}]`),
      ...args.map((_, i) => `args[a + ${i + 1}]`),
      'ARGV[b]',
    ];
    return `function steps.${name}()
      local ${names.join(', ')} = ${values.slice(0, names.length).join(', ')}
      k, a, b = k + ${keys.length}, a + ${args.length + 1}, b + ${bytes ? 1 : 0}
      ${lua}
    end`;
  });
  return `local redis, string, KEYS, ARGV = redis, string, KEYS, ARGV
    ${CLOCK}
    ${helpers}
    local args, steps, replies, k, a, b = cjson.decode(ARGV[1]), {}, {}, 1, 1, 2
    ${definitions.join('\n')}
    while args[a] do
      local reply = steps[args[a]]()
      replies[#replies + 1] = reply or false
    end
    return replies`;
}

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
  { helpers, steps, stepsPerCall, explain }: Script<Name>,
): CallStep<Name> {
  const lua = assemble(helpers, steps);
  const command = `submitOnce${createHash('sha1').update(lua).digest('hex')}`;
  redis.defineCommand(command, { lua });
  // The steps are gathered already, and a Cluster's auto-pipelining would route a call by its key count.
  const ignored = redis.options.autoPipeliningIgnoredCommands ?? [];
  redis.options.autoPipeliningIgnoredCommands = [...new Set([...ignored, command, `${command}Buffer`])];
  type Command = (keyCount: number, keys: string[], args: string, bytes: Bytes[]) => Promise<Reply[]>;
  const script = (redis as unknown as Record<string, Command>)[`${command}Buffer`]!.bind(redis);
  const batches = new Map<string, Batch>();

  function send(group: string, batch: Batch): void {
    if (batches.get(group) !== batch) return;
    batches.delete(group);
    script(batch.keys.length, batch.keys, JSON.stringify(batch.args), batch.bytes).then(
      (replies) => batch.callers.forEach((caller, i) => answer(caller, replies[i] ?? null)),
      (error: unknown) => batch.callers.forEach((caller) => caller.reject(explain?.(error) ?? error)),
    );
  }

  return (name, tag, keys, args, read, bytes) =>
    new Promise((resolve, reject) => {
      const group = redis.isCluster ? tag : '';
      let batch = batches.get(group);
      if (!batch) {
        batch = { keys: [], args: [], bytes: [], callers: [] };
        batches.set(group, batch);
        setImmediate(send, group, batch);
      }
      batch.keys.push(...keys);
      batch.args.push(name, ...args);
      if (bytes) batch.bytes.push(bytes);
      if (batch.callers.push({ read, resolve, reject }) === stepsPerCall) send(group, batch);
    });
}
