import { setupError } from '../../core/src/options.js';

/** Whatever changes with each save of a record: a counter, a hash, a time. */
export type Version = string | number | bigint | Date;

// All but visible ASCII, and of that the quote, the comma, the backslash and the escape sign itself.
const UNSAFE_IN_A_TAG = /[^!#$&-+\--[\]-~]+/g;
const QUOTED_OR_BARE = /(?:W\/)?"([^"]*)"|([^\s,][^,]*)/gi;

/** The text that a handler is given when a client sends this version back. */
export function versionText(version: Version): string {
  if (version instanceof Date && !Number.isNaN(version.getTime())) return version.toISOString();
  if (typeof version === 'bigint' || Number.isFinite(version)) return String(version);
  if (typeof version === 'string' && version !== '' && !/\p{Surrogate}/u.test(version)) return version;
  throw setupError(
    'a version must be non-empty, well-formed text, a finite number, a BigInt or a valid Date.',
  );
}

export const entityTag = (version: Version): string =>
  `"${versionText(version).replace(UNSAFE_IN_A_TAG, encodeURIComponent)}"`;

function decoded(tag: string): string {
  try {
    return decodeURIComponent(tag);
  } catch {
    // Not one of our tags, but a version copied from a body, such as "50%".
    return tag;
  }
}

/**
 * The versions that an If-Match header names. A weak tag counts, because proxies that compress weaken
 * tags on the way. A bare `*` names none: it would overwrite whatever someone else has saved.
 */
export function versionsIn(header: string): string[] {
  return [...header.matchAll(QUOTED_OR_BARE)]
    .filter(([, , bare]) => bare?.trim() !== '*')
    .map(([, quoted, bare]) => decoded(quoted ?? bare!.trim()))
    .filter((version) => version !== '');
}
