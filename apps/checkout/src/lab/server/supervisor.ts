import { fork } from 'node:child_process';
import { stamp, type LabEvent } from '../events.js';

export type ProcessMessage = { port: number } | { run: string; event: LabEvent };

export interface LabOptions {
  ledgerFile: string;
  redisUrl: string | undefined;
}

export interface Supervisor {
  /** Starts the payment process unless it is up, and waits until it listens. */
  ready(): Promise<unknown>;
  /** Undefined while the process is down. */
  port(): number | undefined;
}

/** Keeps the payment process alive, as a process manager would. An event with no run concerns them all. */
export function supervise(
  { ledgerFile, redisUrl }: LabOptions,
  onEvent: (event: LabEvent, run?: string) => void,
): Supervisor {
  let started: Promise<number> | undefined;
  let port: number | undefined;

  const start = (): Promise<number> =>
    new Promise((resolve, reject) => {
      const child = fork(new URL('payment-process.ts', import.meta.url), {
        env: { ...process.env, LEDGER_FILE: ledgerFile, REDIS_URL: redisUrl },
      });
      // The news of an exit comes late, so a death is dated by the last sign of life.
      let lastHeardAt = 0;
      child.on('message', (message: ProcessMessage) => {
        if ('event' in message) {
          lastHeardAt = message.event.at;
          onEvent(message.event, message.run);
        } else {
          port = message.port;
          resolve(child.pid!);
        }
      });
      child.on('exit', (_code, signal) => {
        const crashed = port !== undefined && signal === 'SIGKILL';
        started = port = undefined;
        if (!crashed) return reject(new Error('The payment process of the lab did not start.'));
        onEvent({ type: 'killed', pid: child.pid!, at: lastHeardAt + 1 });
        started = start();
        started.then((pid) => onEvent(stamp({ type: 'restarted', pid })), console.error);
      });
    });

  return {
    ready: () => (started ??= start()),
    port: () => port,
  };
}
