import { fifo, type Fifo } from './fifo.js';
import type { LockStore, TurnListener } from './store.js';

interface Entry {
  holder: number;
  fence: number;
  line?: Fifo<number>;
}

/** No lease lapses here, because a holder cannot die without taking the store with it. */
export function openMemoryStore(listener: TurnListener): LockStore {
  const locks = new Map<string, Entry>();
  let lastFence = 0;
  const nextFence = (): number => (lastFence = Math.max(lastFence + 1, Date.now() * 1000));

  return {
    async acquire(lock, ticket, _leaseMs, join) {
      let held = locks.get(lock);
      if (!held) locks.set(lock, (held = { holder: ticket, fence: nextFence() }));
      if (held.holder === ticket) return { state: 'holding', fence: held.fence };
      const joined = join && !held.line?.has(ticket);
      if (joined) (held.line ??= fifo()).push(ticket);
      return { state: 'waiting', behind: held.fence, joined };
    },

    renew: async (lock, ticket) => locks.get(lock)?.holder === ticket,

    async release(lock, ticket) {
      const held = locks.get(lock);
      if (held?.holder !== ticket) {
        held?.line?.remove(ticket);
        return 'not-held';
      }
      const next = held.line?.first();
      if (next === undefined) {
        locks.delete(lock);
      } else {
        held.line?.remove(next);
        held.holder = next;
        held.fence = nextFence();
        listener.onTurn(next, held.fence);
      }
      return 'released';
    },

    close() {},
  };
}
