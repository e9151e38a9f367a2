import { AsyncLocalStorage } from 'node:async_hooks';
import { checkOptions, optional, setupError, wholeNumber } from '../../core/src/options.js';
import { lost, tooSlow } from './errors.js';
import { Hold, type HeldLock } from './hold.js';
import { openMemoryStore } from './memory-store.js';
import { OWNER, toRequest, type LockOptions, type LockRequest, type OwnedLockOptions } from './options.js';
import { closeSection, findOpen, ownFlow, type Section } from './sections.js';
import type { OpenLockStore } from './store.js';
import { createTickets, type Grant } from './tickets.js';

/** Named locks on one store, from `redisLocks`, {@link memoryLocks} or {@link createLocks}. */
export interface Locks {
  /**
   * Runs `work` while holding a lock, and resolves to its result. Waiters are served in order of arrival,
   * and a call made inside the work re-enters. Rejects with `locked` or `store-unavailable` if the work
   * was not run, and with `lock-lost` if it was, but not under the lock to its end.
   *
   * @example
   * await locks.withLock({ name: 'item', key: [id] }, ({ signal, fence }) => transfer(id, signal, fence));
   */
  withLock<Result>(options: LockOptions, work: (held: HeldLock) => Result): Promise<Awaited<Result>>;
  /**
   * The innermost lock that the calling code runs under, for route handlers and `@locked` methods.
   * Throws outside one.
   *
   * @example
   * const { signal, fence } = locks.current();
   */
  current(): HeldLock;
  /** Rejects waiters and new calls with `store-unavailable`, lets running work end, and frees the store. */
  close(): Promise<void>;
}

/** The options of `redisLocks` and {@link createLocks}. */
export interface LocksOptions {
  /** How long to wait for one answer from the store before `store-unavailable`. Default 2,000. */
  storeTimeoutMs?: number;
}

export const LOCKS_RULES = { storeTimeoutMs: optional(wholeNumber(1)) };

const MOST_CONFIRMATIONS = 3;

/** Work begins only with half of its lease ahead of it, however slow the reply or busy the process was. */
const isFresh = ({ grantedAt, request }: Grant): boolean =>
  performance.now() - grantedAt < request.leaseMs / 2;

/**
 * Locks on a store of your own.
 *
 * @example
 * const locks = createLocks((listener) => openMyStore(listener));
 */
export function createLocks(openStore: OpenLockStore, options: LocksOptions = {}): Locks {
  checkOptions('createLocks', options, LOCKS_RULES);
  const { storeTimeoutMs = 2000 } = options;
  const tickets = createTickets(openStore, storeTimeoutMs);
  // Calls nested side by side take turns on a lock in memory, named after the section that they re-enter.
  const turns = createTickets(openMemoryStore, storeTimeoutMs);
  // It slows every promise in the process, but only from its first `run` until `disable`.
  const flow = new AsyncLocalStorage<Section>();
  const latestOfOwner = new WeakMap<object, Section>();
  let lastSection = 0;
  let closing: Promise<void> | undefined;

  async function takeTurn(host: Section, request: LockRequest): Promise<Section['nested']> {
    host.users++;
    try {
      return { host, turn: await turns.acquire({ ...request, lock: String(host.id) }) };
    } catch (error) {
      void leave(host);
      throw error;
    }
  }

  function leave(section: Section): Promise<void> | undefined {
    if (--section.users > 0) return undefined;
    if (!section.nested) return section.hold.end();
    turns.release(section.nested.turn);
    return leave(section.nested.host);
  }

  async function withLock<Result>(
    lockOptions: OwnedLockOptions,
    work: (held: HeldLock) => Result,
  ): Promise<Awaited<Result>> {
    const request = toRequest(lockOptions);
    if (typeof work !== 'function')
      throw setupError('withLock takes the work to run as its second argument.');
    const owner = lockOptions[OWNER];
    const outer = owner ? ownFlow(flow.getStore(), findOpen(latestOfOwner.get(owner))) : flow.getStore();
    const host = findOpen(outer, request.lock);
    const nested = host && (await takeTurn(host, request));
    let hold = host?.hold;
    if (!hold) {
      let grant = await tickets.acquire(request);
      for (let confirmations = 0; !isFresh(grant); confirmations++) {
        if (confirmations === MOST_CONFIRMATIONS) {
          tickets.release(grant);
          throw tooSlow(request);
        }
        grant = await tickets.acquire(request, grant.ticket);
      }
      hold = new Hold(tickets, grant);
    }

    const section = { id: ++lastSection, lock: request.lock, hold, outer, nested, open: true, users: 1 };
    if (owner) latestOfOwner.set(owner, section);
    let ending: { result: Awaited<Result> } | { cause: unknown } | undefined;
    try {
      if (!hold.lost) ending = { result: await flow.run(section, work, hold) };
    } catch (cause) {
      ending = { cause };
    }
    closeSection(section);
    await leave(section);
    if (hold.lost || !ending) throw lost(request, ending);
    if ('cause' in ending) throw ending.cause;
    return ending.result;
  }

  return {
    withLock,
    current() {
      const section = findOpen(flow.getStore());
      if (!section) throw setupError('locks.current() was called outside the work of these locks.');
      return section.hold;
    },
    close: () => (closing ??= tickets.close().then(() => flow.disable())),
  };
}

/**
 * Locks for one process, and for tests. They behave as `redisLocks` do, but are never lost.
 *
 * @example
 * const locks = memoryLocks();
 */
export const memoryLocks = (): Locks => createLocks(openMemoryStore);
