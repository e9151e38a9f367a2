import { fifo, type Fifo } from './fifo.js';

const POLL_MS = 250;

export interface SlowPoll<Waiter> {
  /** Puts the waiter last in this process's line for the lock. */
  join(lock: string, waiter: Waiter): void;
  leave(lock: string, waiter: Waiter): void;
  pollNow(lock: string): void;
  pollAllNow(): void;
}

/**
 * Notices a dead holder or a lost wake-up. Only this process's first waiter for each lock asks, so the
 * cost does not grow with the line.
 */
export function slowPoll<Waiter>(ask: (waiter: Waiter) => void): SlowPoll<Waiter> {
  const lines = new Map<string, { waiters: Fifo<Waiter>; timer: NodeJS.Timeout }>();
  const askFirst = (waiters: Fifo<Waiter>): void => ask(waiters.first()!);

  return {
    join(lock, waiter) {
      let line = lines.get(lock);
      if (!line) {
        const waiters = fifo<Waiter>();
        lines.set(lock, (line = { waiters, timer: setInterval(askFirst, POLL_MS, waiters) }));
      }
      line.waiters.push(waiter);
    },
    leave(lock, waiter) {
      const line = lines.get(lock);
      line?.waiters.remove(waiter);
      if (!line || line.waiters.first()) return;
      clearInterval(line.timer);
      lines.delete(lock);
    },
    pollNow(lock) {
      const line = lines.get(lock);
      if (line) askFirst(line.waiters);
    },
    pollAllNow: () => lines.forEach(({ waiters }) => askFirst(waiters)),
  };
}
