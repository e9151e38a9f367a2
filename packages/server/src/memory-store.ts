import { checkOptions, optional, wholeNumber } from '../../core/src/options.js';
import { expiringMap } from './expiring-map.js';
import type { Claim, Fingerprints, Standing, StoredAnswer, SubmissionStore } from './store.js';

/** The bounds of a {@link memoryStore}. */
export interface MemoryStoreOptions {
  /** Tokens and records together. Default 500,000. */
  maxEntries?: number;
  /** The stored answers' bodies together. Default 256 MiB. */
  maxBytes?: number;
}

interface Held extends Fingerprints {
  state: 'running' | 'recovering' | 'unknown';
  attempt: string;
  leaseEnd: number;
  hadToken: boolean;
}

type Entry = { state: 'issued' } | Held | (Standing & { state: 'done'; attempt: string });

const ISSUED = { state: 'issued' } as const;

/**
 * A store for one process, which forgets everything when that process ends. When it is full it refuses
 * new work with `store-unavailable`; it never drops a live record.
 *
 * @example
 * createGuard({ store: memoryStore(), subject: (req) => req.session.userId });
 */
export function memoryStore(options: MemoryStoreOptions = {}): SubmissionStore {
  const size = optional(wholeNumber(1, Number.MAX_SAFE_INTEGER));
  checkOptions('memoryStore', options, { maxEntries: size, maxBytes: size });
  const { maxEntries = 500_000, maxBytes = 256 * 2 ** 20 } = options;
  const entries = expiringMap<Entry>();
  const createdAt = performance.now();

  function needRoom(entryLimit: number): void {
    if (!entries.isBelow(entryLimit, maxBytes)) {
      throw new Error('The memory store is full. Raise maxEntries or maxBytes, or use redisStore.');
    }
  }

  function standing(id: string): Standing {
    const entry = entries.get(id);
    if (!entry) return { state: 'invalid', intactMs: Math.floor(performance.now() - createdAt) };
    if (entry.state === 'issued') return entry;
    const { route, body } = entry;
    if (entry.state === 'done') return { state: 'done', route, body, answer: entry.answer };
    const isLive = entry.state !== 'unknown' && entry.leaseEnd > performance.now();
    return { state: isLive ? 'running' : 'unknown', route, body };
  }

  function heldBy({ id, attempt }: Claim): Held | undefined {
    const entry = entries.get(id);
    const isHeld = entry?.state === 'running' || entry?.state === 'recovering';
    return isHeld && entry.attempt === attempt ? entry : undefined;
  }

  function hold(claim: Claim, state: Held['state'], hadToken: boolean, body: string = claim.body): true {
    const { id, route, attempt, lifetimes } = claim;
    const leaseEnd = performance.now() + lifetimes.leaseMs;
    entries.set(
      id,
      { state, route, body, attempt, leaseEnd, hadToken },
      lifetimes.leaseMs + lifetimes.resultTtlMs,
    );
    return true;
  }

  // A copy, because a small Buffer is a view that keeps its whole pool alive.
  const detached = (answer: StoredAnswer): StoredAnswer =>
    answer.body ? { ...answer, body: new Uint8Array(answer.body) } : answer;

  return {
    async issue(id, tokenTtlMs) {
      needRoom(maxEntries);
      if (!entries.get(id)) entries.set(id, ISSUED, tokenTtlMs);
    },

    read: async (id) => standing(id),

    async claim(claim, nextId) {
      if (heldBy(claim)) return { state: 'claimed', nextIssued: !!nextId && !!entries.get(nextId) };
      const found = standing(claim.id);
      const hadToken = found.state === 'issued';
      if (!hadToken && (nextId || found.state !== 'invalid')) return found;

      // A token's record takes the token's place, so a token already issued can still be spent.
      needRoom(hadToken ? Infinity : maxEntries);
      hold(claim, 'running', hadToken);
      const nextIssued = !!nextId && entries.isBelow(maxEntries, maxBytes);
      if (nextIssued && !entries.get(nextId)) entries.set(nextId, ISSUED, claim.lifetimes.tokenTtlMs);
      return { state: 'claimed', nextIssued };
    },

    async takeOver(claim) {
      if (heldBy(claim)) return true;
      if (standing(claim.id).state !== 'unknown') return false;
      const { attempt, route, body, hadToken } = entries.get(claim.id) as Held;
      const isSame = route === claim.route && body === claim.body;
      return isSame && attempt !== claim.attempt && hold(claim, 'recovering', hadToken);
    },

    async adopt(claim) {
      const held = heldBy(claim);
      return !!held && hold(claim, 'running', held.hadToken);
    },

    async renew(claim) {
      const held = heldBy(claim);
      return !!held && hold(claim, held.state, held.hadToken, held.body);
    },

    async finish({ id, route, body, attempt, lifetimes }, answer) {
      const entry = entries.get(id);
      if (entry && entry.state !== 'issued' && entry.attempt !== attempt) return false;
      if (entry?.state === 'done') return true;
      const done = { state: 'done', route, body, attempt, answer: detached(answer) } as const;
      entries.set(id, done, lifetimes.resultTtlMs, answer.body?.length);
      return true;
    },

    async abandon(claim) {
      const held = heldBy(claim);
      if (held) held.state = 'unknown';
    },

    async release(claim) {
      const held = heldBy(claim);
      if (!held) return;
      if (held.state === 'recovering') held.state = 'unknown';
      else if (held.hadToken) entries.set(claim.id, ISSUED, claim.lifetimes.tokenTtlMs);
      else entries.delete(claim.id);
    },
  };
}
