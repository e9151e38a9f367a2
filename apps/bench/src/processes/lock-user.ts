// A process that takes locks from one contender.
import { Redis } from 'ioredis';
import { setTimeout as sleep } from 'node:timers/promises';
import { LOCKS, type WithLock } from '../contenders/locks.js';
import { inLanes, serve } from '../harness/commands.js';

export interface LockSetup {
  library: keyof typeof LOCKS;
  autoPipelining: boolean;
}

/** Times in ms, on a clock that all processes share. */
export interface Hold {
  askedAt: number;
  enteredAt: number;
  leftAt: number;
}

const now = (): number => Number(process.hrtime.bigint()) / 1e6;
let withLock: WithLock;
let sent = 0;
let serial = 0;

/** Counts what any connection of this process sends, a subscriber's included. */
function countCommands(): void {
  const sendCommand = Reflect.get(Redis.prototype, 'sendCommand');
  Redis.prototype.sendCommand = function (this: Redis, ...args) {
    sent += 1;
    return sendCommand.apply(this, args);
  };
}

const commands = {
  async start({ library, autoPipelining }: LockSetup, port: number): Promise<void> {
    countCommands();
    withLock = await LOCKS[library](
      new Redis({ host: '127.0.0.1', port, enableAutoPipelining: autoPipelining }),
    );
  },

  /** Each waiter asks for the one lock again and again, until `forMs` is over. */
  async contend(
    waiters: number,
    sectionMs: number,
    forMs: number,
  ): Promise<{ asked: number; holds: Hold[]; commands: number }> {
    const [endAt, sentBefore] = [now() + forMs, sent];
    const holds: Hold[] = [];
    let asked = 0;
    await inLanes(waiters, waiters, async () => {
      for (let askedAt = now(); askedAt < endAt; askedAt = now()) {
        asked += 1;
        await withLock('shared', async () => {
          const enteredAt = now();
          await sleep(sectionMs);
          holds.push({ askedAt, enteredAt, leftAt: now() });
        });
      }
    });
    return { asked, holds, commands: sent - sentBefore };
  },

  /** Takes and releases `count` different locks. */
  async takeFree(count: number, inFlight: number): Promise<{ runs: number; seconds: number }> {
    let runs = 0;
    const work = async (): Promise<void> => void (runs += 1);
    const startedAt = now();
    await inLanes(count, inFlight, () => withLock(`item-${serial++}`, work));
    return { runs, seconds: (now() - startedAt) / 1000 };
  },
};

export type LockUser = typeof commands;
serve(commands);
