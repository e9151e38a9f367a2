import { createCallOrder } from './call-order.js';
import { createKeptStorage, type TokenStorage } from './kept-storage.js';
import { keptTokens, type KeptTokens } from './kept-tokens.js';
import { lookUp } from './look-up.js';
import type { Messages } from './messages.js';
import { afterReload, atFaceValue } from './outcome-rules.js';
import { createRepeatWindow } from './repeat-window.js';
import { discarder, sendWithToken, type Session } from './send-with-token.js';
import { steadyClock } from './steady-clock.js';
import { createTokenPool, type TokenPool } from './token-pool.js';
import type { ClientEvent, Ending, Endpoint, Transport, Write } from './types.js';

/** The client reads these at each use, so they can change while it lives. */
export interface Settings {
  windowMs: number;
  subject?: () => string | number | null | undefined;
  storage?: TokenStorage;
  messages?: Partial<Messages>;
  onEvent?: (event: ClientEvent) => void;
}

/** The token endpoint, as reached by the client's own calls. */
export interface Home {
  url: string;
  endpoint: Endpoint;
}

/** What the axios and React packages build on. */
export interface Core {
  settings: Settings;
  /** Empty while nobody is signed in. */
  subject: () => string;
  run: (write: Write, transport: Transport) => Promise<Ending>;
  /** Takes note of a write that opted out. */
  notice: (write: Write) => void;
  /** Learns what became of an intent. Gives nothing, at once, if no token is kept for it. */
  restore: (intent: string) => Promise<Ending | undefined> | undefined;
  prefetch: () => Promise<void>;
  discard: (intent: string) => void;
  isBusy: () => boolean;
  /** Calls `listener` when `isBusy` changes. */
  subscribe: (listener: () => void) => () => void;
}

/** What `dedupe` returns. */
export interface Client {
  /** Fetches a token ahead of time, so that the next submit costs one round trip. Never rejects. */
  prefetch: () => Promise<void>;
  /**
   * Forgets the token of an intent, or of the request that failed with this error. The next submit can
   * then run a second time, so call it only when a person has chosen to try again anyway.
   */
  discard: (errorOrIntent: unknown) => void;
  /** Stops deduplicating, on every instance that shares this client. */
  eject: () => void;
  /** Not for apps: what `useSubmit` and `useBusy` read. */
  core: Core;
}

export function createCore(settings: Settings, home: () => Home | undefined): Core {
  const now = steadyClock();
  const repeats = createRepeatWindow(settings);
  const inOrder = createCallOrder();
  const storage = createKeptStorage(settings, now, () => emit('storage-failed'));
  const listeners = new Set<() => void>();
  const running = new Map<Promise<Ending>, string | undefined>();
  let current: { scope: string; pool: TokenPool; tokens: KeptTokens } | undefined;

  const subject = (): string => String(settings.subject?.() ?? '');

  function emit(type: ClientEvent['type'], write?: Write): void {
    try {
      settings.onEvent?.({ type, method: write?.method, path: write?.path, intent: write?.intent });
    } catch {
      // A fault in the app's logging must not change what becomes of a request.
    }
  }

  function sessionOf(owner: string): (Session & Home) | undefined {
    const place = home();
    if (!place) return undefined;
    const scope = JSON.stringify([owner, place.url]);
    // A late token for the last subject goes into that subject's pool, which nobody reads again.
    if (current?.scope !== scope) {
      current = { scope, pool: createTokenPool(now), tokens: keptTokens(storage, scope, now) };
    }
    const isCurrent = (): boolean => owner !== '' && owner === subject();
    return {
      ...place,
      ...current,
      isCurrent,
      isShared: storage.isShared,
      now,
    };
  }

  function send(write: Write, transport: Transport, session: (Session & Home) | undefined): Promise<Ending> {
    if (!session) return transport.send().then(atFaceValue);
    const { tokens } = transport;
    return inOrder(write, async (turn, leave) => {
      if (turn) await (tokens ?? session).endpoint.unlessAbandoned(turn);
      if (!tokens) {
        await session.tokens.overtake(write);
        leave();
        return atFaceValue(await transport.send());
      }
      // A write that goes without its token may be refused and go again, so it keeps its place.
      const sendInTurn: Transport['send'] = (token) => {
        if (token) leave();
        return transport.send(token);
      };
      return sendWithToken(write, { send: sendInTurn, tokens }, session, (type) => emit(type, write));
    });
  }

  async function run(write: Write, transport: Transport): Promise<Ending> {
    const owner = subject();
    const session = sessionOf(owner);
    const call = repeats.admit(write, owner, () => send(write, transport, session));
    running.set(call, write.intent);
    if (running.size === 1) listeners.forEach((listener) => listener());
    try {
      const ending = await call;
      if (ending.outcome === 'duplicate') emit('repeat-cancelled', write);
      if (ending.outcome === 'unknown') emit('outcome-unknown', write);
      return ending;
    } finally {
      running.delete(call);
      if (running.size === 0) listeners.forEach((listener) => listener());
    }
  }

  function restore(intent: string): Promise<Ending | undefined> | undefined {
    const session = sessionOf(subject());
    if (!session?.isCurrent()) return undefined;
    const slot = session.tokens.underIntent(intent);
    const before = slot.read();
    // A request of this page may not have reached the server yet, and would be looked up as unspent.
    const calls = [...running].filter(([, name]) => name === intent).map(([call]) => call);
    if (!before && calls.length === 0) return undefined;

    return Promise.allSettled(calls).then(async () => {
      const kept = slot.read() ?? before;
      if (!kept) return undefined;
      const step = afterReload(kept, await lookUp(kept.token, session.endpoint, session.isCurrent));
      slot.apply(kept.token, step?.change);
      return step && { ...step.ending, discard: discarder(slot, kept.token) };
    });
  }

  return {
    settings,
    subject,
    run,
    restore,
    notice(write) {
      repeats.overtake(write, subject());
      void sessionOf(subject())?.tokens.overtake(write);
    },
    async prefetch() {
      try {
        const session = sessionOf(subject());
        if (session?.isCurrent()) await session.pool.fill(session.endpoint);
      } catch {
        // The next submit asks again, and reports the cause.
      }
    },
    discard(intent) {
      const slot = sessionOf(subject())?.tokens.underIntent(intent);
      const kept = slot?.read();
      if (kept) slot?.apply(kept.token, 'dropped');
    },
    isBusy: () => running.size > 0,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}
