/** Starts every storage key. The number is the format's version, so releases never misread each other. */
export const KEY_PREFIX = 'submit-once:1:';

/** A token that is kept until its outcome is definite. A storage value is a JSON array of these. */
export interface Kept {
  token: string;
  /** What it is kept under. `overwrite` is the identity of a PUT, PATCH or DELETE. */
  under: 'intent' | 'identity' | 'overwrite';
  /** The identities of the last few different requests that carried it. */
  requests: string[];
  /** How many of its sends were not plainly turned away. */
  doubts: number;
  succeeded: boolean;
  /** When its first send began, and when the entry last changed, in milliseconds since 1970. */
  since: number;
  at: number;
}

const KEPT_MS = 24 * 60 * 60 * 1000;

/** Whether this can stand between the quotes of an `Idempotency-Key` header. */
export const isToken = (value: unknown): value is string =>
  typeof value === 'string' && /^[\w-]{1,255}$/.test(value);

export const inDoubt = (kept: Kept): boolean => kept.doubts > 0 && !kept.succeeded;

/** Doubt under an intent is never dropped, for age or for room. */
export const isPermanent = (kept: Kept): boolean => kept.under === 'intent' && inDoubt(kept);

export const isRecent = (kept: Kept, now: number): boolean => now - kept.at < KEPT_MS;

/** The live entries of a storage value. Anything unreadable counts as absent. */
export function parseKept(text: string, now: number): Kept[] {
  try {
    return (JSON.parse(text) as Kept[]).filter(
      (kept) =>
        isToken(kept?.token) &&
        Array.isArray(kept.requests) &&
        [kept.doubts, kept.since, kept.at].every(Number.isFinite) &&
        (isPermanent(kept) || isRecent(kept, now)),
    );
  } catch {
    return [];
  }
}
