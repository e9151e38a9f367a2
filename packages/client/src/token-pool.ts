import { isToken } from './kept-format.js';
import type { Endpoint } from './types.js';

const MOST_TOKENS = 10;
// A token is given up early, so that it does not expire between its send and a look-up.
const USABLE_SHARE = 0.9;
const HELD_MS = 1000;

/** One subject's unused tokens. They stay in memory, so no two tabs ever hold the same one. */
export interface TokenPool {
  take: () => string | undefined;
  add: (token: unknown) => void;
  clear: () => void;
  /**
   * Gives true once there is a token to take, and rejects if none can be had. An `impatient` caller gets
   * false if the app's interceptors are still holding the fetch after a second.
   */
  fill: (endpoint: Endpoint, impatient?: boolean) => Promise<boolean>;
}

export function createTokenPool(now: () => number): TokenPool {
  let tokens: { token: string; until: number }[] = [];
  let lifeMs = 0;
  let waiting = 0;
  let fetching: Promise<void> | undefined;
  let isSent = false;

  const usable = (): typeof tokens => (tokens = tokens.filter(({ until }) => until > now()));

  function add(token: unknown): void {
    if (!isToken(token)) return;
    tokens = [...tokens.slice(1 - MOST_TOKENS), { token, until: now() + lifeMs * USABLE_SHARE }];
  }

  async function fetchSome(endpoint: Endpoint): Promise<void> {
    isSent = false;
    const answer = await endpoint.fetchTokens(Math.min(waiting + 1, MOST_TOKENS), () => (isSent = true));
    const { tokens: fetched, expiresInMs } = Object(answer) as { tokens?: unknown; expiresInMs?: unknown };
    if (Array.isArray(fetched)) {
      lifeMs = Number(expiresInMs);
      fetched.forEach(add);
    }
    if (usable().length === 0) throw new Error('The answer from tokenUrl holds no token.');
  }

  return {
    add,
    take: () => usable().pop()?.token,
    clear: () => void (tokens = []),
    async fill(endpoint, impatient) {
      if (usable().length > 0) return true;
      waiting += 1;
      let timer: ReturnType<typeof setTimeout> | undefined;
      return new Promise<boolean>((resolve, reject) => {
        if (impatient) timer = setTimeout(() => isSent || resolve(false), HELD_MS);
        fetching ??= fetchSome(endpoint).finally(() => (fetching = undefined));
        fetching.then(() => resolve(true), reject);
      }).finally(() => {
        waiting -= 1;
        clearTimeout(timer);
      });
    },
  };
}
