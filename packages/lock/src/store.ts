/** Where a ticket stands after it asked for a lock. */
export type TicketStanding =
  | { state: 'holding'; fence: number }
  | {
      state: 'waiting';
      /** The fence of the present holder. */
      behind: number;
      /** Whether this step put the ticket at the back of the line. */
      joined: boolean;
    };

/** `unsure`: the ticket held nothing, but an unseen earlier copy of this step may have released it. */
export type Release = 'released' | 'not-held' | 'unsure';

/**
 * Keeps, for each lock, one holder and a line of waiters. A ticket is a number that names one attempt of
 * this store's user. Every step is atomic and safe to repeat.
 */
export interface LockStore {
  /**
   * Takes a free lock, or else joins its line if `join` is set. A ticket that already holds or waits keeps
   * its fence or its place. Either way the ticket then lives for `leaseMs`.
   */
  acquire(lock: string, ticket: number, leaseMs: number, join: boolean): Promise<TicketStanding>;
  /** Extends a holder's lease. Resolves false if the ticket does not hold the lock. */
  renew(lock: string, ticket: number, leaseMs: number): Promise<boolean>;
  /** Ends a ticket, holding or waiting. A holder's lock goes to the first in line. */
  release(lock: string, ticket: number): Promise<Release>;
  close(): void;
}

/** How a store wakes its waiters. Calls may come late, or not at all. */
export interface TurnListener {
  /**
   * With a fence, the ticket holds the lock for the rest of the lease that it had as a waiter. Without one,
   * the lock is kept for it briefly, and it must call `acquire`.
   */
  onTurn(ticket: number, fence?: number): void;
  /** Some calls of `onTurn` may have been missed. */
  onMissed(): void;
}

/** Opens a store for `createLocks`. The store tells `listener` when a waiter's turn has come. */
export type OpenLockStore = (listener: TurnListener) => LockStore;
