import { setupError } from '../../core/src/options.js';

/** What `subject` and `key` may give. Nothing (null, undefined or '') means that there is none. */
export type Name = string | number | bigint | null | undefined;

/** The text of a subject or business id, if there is one. */
export function parseName(name: unknown): string | undefined {
  if (typeof name === 'string') return name || undefined;
  return Number.isFinite(name) || typeof name === 'bigint' ? String(name) : undefined;
}

/** An object is an error, because as text it could be the same "[object Object]" for every user. */
export function parseSubject(subject: unknown): string | undefined {
  if (subject && (typeof subject === 'object' || typeof subject === 'function' || subject === true)) {
    throw setupError(
      `"subject" must give a string or a number, such as a user's id, not this ${typeof subject}.`,
    );
  }
  return parseName(subject);
}
