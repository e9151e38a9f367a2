import { overwrites } from './identity.js';
import type { Kept } from './kept-format.js';
import type { KeptTokens, Slot } from './kept-tokens.js';
import { lookUp } from './look-up.js';
import { needsLookUp, nextStep, withoutToken } from './outcome-rules.js';
import { awaitTurn } from './tab-turns.js';
import type { TokenPool } from './token-pool.js';
import type { ClientEvent, Ending, Transport, Write } from './types.js';

const MOST_REPLACEMENTS = 2;
const MOST_REQUESTS_REMEMBERED = 5;

/** What belongs to the subject who made a call, even if another signs in before it ends. */
export interface Session {
  pool: TokenPool;
  tokens: KeptTokens;
  /** False while nobody is signed in, and once someone else is. */
  isCurrent: () => boolean;
  /** Whether other tabs can see the kept tokens. */
  isShared: () => boolean;
  now: () => number;
}

const sentWith = (kept: Kept, identity: string): Kept => ({
  ...kept,
  doubts: kept.doubts + 1,
  requests: [...kept.requests.filter((other) => other !== identity), identity].slice(
    -MOST_REQUESTS_REMEMBERED,
  ),
});

/**
 * Records a send of the token that is kept for a write, or of a new one. Rejects if none can be had, and
 * gives nothing if the write is `impatient` and the fetch is held up.
 */
async function beginSend(
  write: Write,
  slot: Slot,
  session: Session,
  { endpoint, trail }: Required<Transport>['tokens'],
  impatient: boolean,
): Promise<Kept | undefined> {
  const identity = await write.identity();
  const under = write.intent ? 'intent' : overwrites(write) ? 'overwrite' : 'identity';
  let fresh: string | undefined;
  let needsTurn = !!write.intent && session.isShared();

  for (;;) {
    // In one step with the save, or another write could keep a token in between that this one undoes.
    void session.tokens.overtake(write, trail, identity);
    if (!session.isCurrent()) throw new Error('subject() gave nothing, or changed during the request.');
    // Nothing is awaited between this read and the save, so a token that another tab has kept is seen.
    const earlier = slot.read();
    const token = earlier?.token ?? (fresh ??= session.pool.take());
    if (token) {
      const since = session.now();
      const kept = earlier ?? { token, under, requests: [], doubts: 0, succeeded: false, since, at: since };
      if (earlier || !write.intent || !needsTurn) {
        const sent = sentWith(kept, identity);
        slot.save(sent);
        return sent;
      }
      needsTurn = false;
      await awaitTurn(write.intent, () => slot.save(kept));
    } else {
      const filled = await endpoint.unlessAbandoned(session.pool.fill(endpoint, impatient));
      if (filled === undefined) throw new Error('tokenUrl gave no answer in time.');
      if (!filled) return undefined;
    }
  }
}

/** Forgets a token at a person's wish, unless it has since turned out to have succeeded. */
export function discarder(slot: Slot, token: string): () => void {
  const knownToHaveSucceeded = slot.holding(token)?.succeeded;
  return () => {
    if (knownToHaveSucceeded || !slot.holding(token)?.succeeded) slot.apply(token, 'dropped');
  };
}

/** The life of a write that carries a token, from the first send to its ending. */
export async function sendWithToken(
  write: Write,
  { send, tokens: { endpoint, trail } }: Required<Transport>,
  session: Session,
  emit: (type: ClientEvent['type']) => void,
): Promise<Ending> {
  const { pool, tokens, isCurrent, now } = session;
  const identity = await write.identity();
  const slot = write.intent ? tokens.underIntent(write.intent) : tokens.underIdentity(write, identity, trail);
  let replacements = 0;
  let resending: Kept | undefined;
  // An interceptor may hold the token fetch until this very write, a session refresh, is done. So the write
  // tries without a token, unless its route is sure to need one or its body cannot be sent twice.
  let impatient = !write.intent && !!write.body;

  for (;;) {
    let kept: Kept | undefined;
    let cause: unknown;
    try {
      kept = resending ?? (await beginSend(write, slot, session, { endpoint, trail }, impatient));
    } catch (error) {
      cause = error;
      impatient = false;
    }
    if (!kept) {
      // A login must work while the token endpoint does not, and a guarded route refuses by itself.
      if (!write.isAborted()) emit('token-unavailable');
      const bare = await send();
      if (!impatient || bare.code !== 'token-missing') return withoutToken(bare, !!write.intent, cause);
      impatient = false;
      continue;
    }
    const { token } = kept;

    const reply = await send(token);
    pool.add(reply.nextToken);

    let found;
    if (needsLookUp(reply, kept)) {
      emit('looking-up');
      found = await lookUp(token, endpoint, isCurrent);
    }
    if ((found ?? reply).code === 'token-invalid') pool.clear();

    const oneBody = !!found && slot.holding(token)?.requests.join() === identity;
    const { change, again, ending } = nextStep({ reply, found, kept, oneBody, now: now() });
    slot.apply(token, change);

    const canSend = write.body && isCurrent();
    if (canSend && again === 'same-token' && !resending) {
      emit('sent-again');
      // The token is not read from the slot, where a discard in another tab may have put a new one.
      const held = slot.holding(token);
      resending = sentWith(held ?? kept, identity);
      if (held) slot.save(resending);
    } else if (canSend && again === 'new-token' && replacements++ < MOST_REPLACEMENTS) {
      emit('token-replaced');
      resending = undefined;
    } else {
      return { ...ending, discard: discarder(slot, token) };
    }
  }
}
