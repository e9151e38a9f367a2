import { refusal, type Refusal } from './decide.js';

const MAX_KEY_LENGTH = 255;
const PLAIN_KEY = /^[\w-]{1,255}$/;
const PRINTABLE = /^[\x20-\x7e]+$/;
// One member of a comma-separated list: a quoted string (RFC 9651), or bare text.
const MEMBER = /^(?:"((?:[^"\\]|\\["\\])*)" *|([^",]+))(?:,|$)/;

/** Proxies and Node join a repeated header with commas. A member that does not parse becomes ''. */
function listedKeys(value: unknown): string[] {
  if (typeof value !== 'string' || value.length > 8 * MAX_KEY_LENGTH) return [''];
  const keys: string[] = [];
  let rest = value.trim();
  do {
    const member = MEMBER.exec(rest);
    if (!member) return [''];
    keys.push(member[1]?.replace(/\\(.)/g, '$1') ?? member[2]!.trim());
    rest = rest.slice(member[0].length).trim();
  } while (rest);
  return keys;
}

/** The one key that a request carries, in its header, its form field or both. */
export function parseKey(header: unknown, field?: unknown): string | Refusal {
  if (field === undefined && typeof header === 'string' && PLAIN_KEY.test(header)) return header;
  const [key, ...others] = [header, field]
    .flat()
    .filter((value) => value != null)
    .flatMap(listedKeys);
  if (key === undefined) return refusal('token-missing');
  const isValid =
    key.length <= MAX_KEY_LENGTH && PRINTABLE.test(key) && others.every((other) => other === key);
  return isValid ? key : refusal('token-malformed');
}
