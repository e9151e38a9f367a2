import { remembering } from '../../core/src/remember.js';
import { hashOf, overwrites } from './identity.js';
import { inDoubt, isRecent, KEY_PREFIX, type Kept } from './kept-format.js';
import type { KeptStorage } from './kept-storage.js';
import type { Change } from './outcome-rules.js';
import type { Trail, Write } from './types.js';

const MOST_PER_PATH = 100;

/** Where one write's token is kept. Every call reads storage afresh, since other tabs write to it too. */
export interface Slot {
  /** The entry that this write is to use. */
  read: () => Kept | undefined;
  /** The entry of this token, while it is still kept. */
  holding: (token: string) => Kept | undefined;
  save: (kept: Kept) => void;
  /** Changes nothing unless the token is still kept: a late answer must not touch a newer one. */
  apply: (token: string, change: Change | undefined) => void;
}

export interface KeptTokens {
  underIntent: (intent: string) => Slot;
  underIdentity: (write: Write, identity: string, trail: Trail) => Slot;
  /**
   * Drops the tokens of other requests whose effect this write may undo: A, B, A must end at A.
   * Given the write's `identity`, it does so synchronously.
   */
  overtake: (write: Write, trail?: Trail, identity?: string) => Promise<void>;
}

/** The tokens that are kept for one subject at one token endpoint, which together are the `scope`. */
export function keptTokens(storage: KeptStorage, scope: string, now: () => number): KeptTokens {
  const remember = remembering<string>();
  const keyOf = (kind: 'intent' | 'path', name: string): string =>
    remember(kind + name, () => KEY_PREFIX + hashOf(scope, kind, name));

  function slotAt(key: string, matches: (kept: Kept) => boolean, trail?: Trail, shared = true): Slot {
    const entries = (): Kept[] => (shared ? storage.read(key) : []);
    const withToken = (token: string, among: Kept[]): Kept | undefined =>
      among.find((kept) => kept.token === token);

    function holding(token: string, stored = entries()): Kept | undefined {
      const own = trail?.get(key);
      return withToken(token, stored) ?? (own?.token === token ? own : undefined);
    }

    /** Without `stored`, only the trail changes. */
    function put(token: string, kept: Kept | undefined, stored: Kept[] | undefined): void {
      const stamped = kept && { ...kept, at: now() };
      if (stamped) trail?.set(key, stamped);
      else if (trail?.get(key)?.token === token) trail.delete(key);
      if (!stored) return;
      const others = stored.filter((other) => other.token !== token);
      storage.write(key, [...others.slice(1 - MOST_PER_PATH), ...(stamped ? [stamped] : [])]);
    }

    return {
      read() {
        const stored = entries();
        const own = trail?.get(key);
        const isLive = own && (inDoubt(own) || isRecent(own, now()));
        return stored.find(matches) ?? (isLive ? holding(own.token, stored) : undefined);
      },
      holding,
      save: (kept) => put(kept.token, kept, shared ? entries() : undefined),
      apply(token, change) {
        const stored = entries();
        const kept = change && holding(token, stored);
        if (!kept) return;
        let changed: Kept | undefined;
        if (change === 'turned-away') changed = { ...kept, doubts: Math.max(0, kept.doubts - 1) };
        // An intent keeps its token after success, so that a stale tab gets the receipt.
        if (change === 'succeeded' && kept.under === 'intent') changed = { ...kept, succeeded: true };
        put(token, changed, stored.includes(kept) ? stored : undefined);
      },
    };
  }

  return {
    underIntent: (intent) => slotAt(keyOf('intent', intent), () => true),
    underIdentity(write, identity, trail) {
      // Nobody else may use the token of a repeatable request or a stream, so only its caller holds it.
      const shared = !!write.body && !write.repeatable;
      return slotAt(keyOf('path', write.path), (kept) => kept.requests.includes(identity), trail, shared);
    },
    async overtake(write, trail, known) {
      const key = keyOf('path', write.path);
      const undone = (kept: Kept): boolean =>
        (overwrites(write) || kept.under === 'overwrite') && kept.token !== trail?.get(key)?.token;
      if (!storage.read(key).some(undone)) return;
      const identity = known ?? (await write.identity());
      const left = storage.read(key).filter((kept) => !undone(kept) || kept.requests.includes(identity));
      storage.write(key, left);
    },
  };
}
