import { gate } from '../../../test/support/until.js';
import type { HeldLock, LockOptions, Locks } from '../src/index.js';

/** Takes a lock and keeps it until `release`, which settles as `withLock` does. */
export async function hold(locks: Locks, options: LockOptions) {
  const began = gate<HeldLock>();
  const end = gate();
  const done = locks.withLock(options, (held) => {
    began.open(held);
    return end.opened;
  });
  const held = await Promise.race([began.opened, done as Promise<never>]);
  return {
    signal: held.signal,
    fence: held.fence,
    release() {
      end.open();
      return done;
    },
  };
}

/** `'free'`, or the code with which a try was refused. */
export const probe = (locks: Locks, options: LockOptions) =>
  locks.withLock({ ...options, signal: undefined, waitMs: 0 }, () => 'free').catch((error) => error.code);

/** A try goes to the store behind every earlier step of these locks, so those are done when it is. */
export const settled = probe;

export const never = () => {
  throw new Error('The work must not run');
};
