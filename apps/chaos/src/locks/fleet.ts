import { EventEmitter, once } from 'node:events';
import { startProcess } from '../../../../test/support/processes.js';
import { startProxy } from '../../../../test/support/tcp-proxy.js';
import type { News, Order } from './worker.js';

export const LEASE_MS = 600;

export interface Worker {
  process: Awaited<ReturnType<typeof startProcess>>;
  /** Its own link to Redis. */
  proxy: Awaited<ReturnType<typeof startProxy>>;
  /** Resolves once the worker holds a lock that it will keep for two leases. */
  linger(): Promise<void>;
  /** Kills the process and starts another. */
  replace(): Promise<void>;
  /** Lets its calls end. */
  finish(): Promise<void>;
}

export interface Fleet {
  add(): Promise<Worker>;
  /** Resolves when this many acquisitions have been made in all. */
  reach(count: number): Promise<void>;
  stop(): Promise<void>;
}

interface FleetOptions {
  redisPort: number;
  logFile: string;
  seed: number;
  /** Ends every wait. */
  signal: AbortSignal;
}

export function createFleet({ redisPort, logFile, seed, signal: timeUp }: FleetOptions): Fleet {
  const progress = new EventEmitter();
  const crashed = new AbortController();
  const signal = AbortSignal.any([timeUp, crashed.signal]);
  const stops: (() => Promise<void>)[] = [];
  let acquisitions = 0;

  async function spawn(port: number): Promise<Worker['process']> {
    const env = { PORT: port, LOG: logFile, LEASE_MS, SEED: seed + stops.length };
    const started = await startProcess(new URL('worker.ts', import.meta.url), env);
    stops.push(started.kill);
    started.child.on('message', (news: News) => {
      acquisitions++;
      progress.emit('any');
      progress.emit(`${news} ${started.child.pid}`);
    });
    started.child.on('exit', (code) => code && crashed.abort(new Error(`A worker exited with ${code}.`)));
    return started;
  }

  async function add(): Promise<Worker> {
    const proxy = await startProxy(redisPort);
    stops.push(() => proxy.stop());
    const send = (order: Order): boolean => worker.process.child.send(order);
    const worker: Worker = {
      proxy,
      process: await spawn(proxy.port),
      async linger() {
        send('linger');
        await once(progress, `lingering ${worker.process.child.pid}`, { signal });
      },
      async replace() {
        await worker.process.kill();
        worker.process = await spawn(proxy.port);
      },
      async finish() {
        send('stop');
        await once(worker.process.child, 'exit', { signal });
      },
    };
    return worker;
  }

  return {
    add,
    async reach(count) {
      while (acquisitions < count) await once(progress, 'any', { signal });
    },
    async stop() {
      for (const stop of stops.toReversed()) await stop();
    },
  };
}
