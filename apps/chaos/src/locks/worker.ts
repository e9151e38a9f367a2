// One process that contends for a few locks until it is told to stop, and logs what it does.
import fc from 'fast-check';
import { Redis } from 'ioredis';
import { setTimeout as sleep } from 'node:timers/promises';
import { isSubmitOnceError } from 'submit-once';
import type { HeldLock } from 'submit-once/lock';
import { redisLocks } from 'submit-once/redis';
import { append, clock, type Event } from './log.js';

/** `linger` makes the next holder say `lingering`, and stay long enough for a fault to hit it. */
export type Order = 'linger' | 'stop';
export type News = 'ready' | 'entered' | 'lingering';

const CALLERS = 6;
const PAUSE_MS = 50;
const { pid, env } = process;
const leaseMs = Number(env.LEASE_MS);
const log = (event: Event): void => append(env.LOG!, event);
const tell = (news: News): boolean => process.send!(news);

const redis = new Redis({ host: '127.0.0.1', port: Number(env.PORT), retryStrategy: () => 20 });
redis.on('error', () => {});
const locks = redisLocks(redis, { storeTimeoutMs: leaseMs });
const plans = fc.sample(
  fc.record({ key: fc.nat(2), workMs: fc.nat(2), waitMs: fc.constantFrom(0, 10, 5000, 5000, 5000) }),
  { seed: Number(env.SEED), numRuns: 997, unbiased: true },
);

let order: Order | undefined;
let calls = 0;
process.on('message', (message: Order) => (order = message));

// A busy machine freezes a process just as SIGSTOP does.
let lastBeat = clock();
function beat(): void {
  if (clock() - lastBeat > PAUSE_MS) log({ type: 'paused', pid, since: lastBeat });
  lastBeat = clock();
}
setInterval(beat, 10);

async function callOnce(): Promise<void> {
  const call = `${pid}.${++calls}`;
  const { key, workMs, waitMs } = plans[calls % plans.length]!;
  async function work({ signal, fence }: HeldLock): Promise<void> {
    log({ type: 'enter', call, pid, key, fence });
    signal.addEventListener('abort', () => log({ type: 'abort', call }));
    const lingers = order === 'linger';
    if (lingers) order = undefined;
    tell(lingers ? 'lingering' : 'entered');
    // It ignores its signal, so that the log shows whether the signal came before the next holder.
    await sleep(lingers ? 2 * leaseMs : workMs);
    log({ type: 'exit', call });
  }
  try {
    await locks.withLock({ name: 'chaos', key: [key], waitMs, leaseMs }, work);
    log({ type: 'succeeded', call });
  } catch (error) {
    if (!isSubmitOnceError(error)) throw error;
    log({ type: 'refused', code: error.code });
  }
}

async function keepCalling(): Promise<void> {
  while (order !== 'stop') await callOnce();
}

await redis.ping();
tell('ready');
await Promise.all(Array.from({ length: CALLERS }, keepCalling));
await locks.close();
beat();
process.exit();
