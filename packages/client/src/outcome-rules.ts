import type { Kept } from './kept-format.js';
import type { Reason } from './messages.js';
import type { Ending, Reply } from './types.js';

/** What a reply says about the token that was sent. */
export type Kind =
  | 'answered' // The guard ran it, now or before, and this is the definite answer.
  | 'unspent'
  | 'turned-away' // Never sent, a 4xx from ahead of the guard, or a refusal that says nothing of the token.
  | 'unmarked' // A 2xx that did not come from the guard.
  | 'lost' // No answer, or one that a gateway may have made up.
  | 'in-progress'
  | 'outcome-unknown'
  | 'token-invalid'
  | 'token-reused'
  | 'store-unavailable';

/** What becomes of a kept token. Without one, the token stays kept and in doubt. */
export type Change = 'succeeded' | 'dropped' | 'turned-away';

export interface Step {
  change?: Change;
  /** Send once more if that is still allowed, and otherwise end with `ending`. */
  again?: 'same-token' | 'new-token';
  ending: Ending;
}

export interface Facts {
  reply: Reply;
  /** What a look-up found, if there was one and it was answered. */
  found?: Reply;
  /** The entry as this send wrote it, so `doubts` counts this send too. */
  kept: Kept;
  /** Whether the token is known to have carried this body and no other. */
  oneBody: boolean;
  now: number;
}

export function kindOf({ status, mark, unsent }: Reply): Kind {
  if (unsent) return 'turned-away';
  switch (mark) {
    case 'executed':
    case 'replayed':
    case 'result-not-kept':
      return 'answered';
    case 'unspent':
    case 'in-progress':
    case 'outcome-unknown':
    case 'token-invalid':
    case 'token-reused':
    case 'store-unavailable':
      return mark;
    default:
      if (status >= 200 && status < 300) return 'unmarked';
      return status >= 400 && status < 500 && status !== 408 ? 'turned-away' : 'lost';
  }
}

/** Whether to ask the token endpoint what became of the token. */
export function needsLookUp(reply: Reply, kept: Kept): boolean {
  if (reply.abandoned) return false;
  const kind = kindOf(reply);
  // A redirect hides the guard's headers, and may lead to a login page or a broken one.
  if (kind === 'unmarked' || kind === 'turned-away') return kept.under === 'intent' && !reply.code;
  return kind === 'lost' || kind === 'in-progress' || kind === 'token-reused';
}

const isRedirect = ({ status }: Reply): boolean => status >= 300 && status < 400;

function reasonFor(reply: Reply): Reason {
  const { code, mark, status } = reply;
  if (code) return code;
  if (status === 401) return 'subject-missing';
  if (status === 429) return 'rate-limited';
  if (mark === 'unspent') return 'unspent';
  if (kindOf(reply) !== 'lost') return 'refused';
  return status ? 'server-error' : 'network-error';
}

const failed = (reply: Reply): Ending => ({ outcome: 'failed', reply, reason: reasonFor(reply) });

const unknown = (reply: Reply, rejectWith?: 'unguarded' | 'outcome-unknown', cause?: unknown): Ending => ({
  outcome: 'unknown',
  reply,
  reason: rejectWith ?? reasonFor(reply),
  rejectWith,
  cause,
});

/** The ending that a reply makes when nothing else is known. */
export function atFaceValue(reply: Reply): Ending {
  const kind = kindOf(reply);
  if (reply.code === 'result-not-kept') {
    const outcome = reply.status < 400 ? 'succeeded' : 'failed';
    return { outcome, reply, reason: reply.code, rejectWith: reply.code };
  }
  if (kind === 'unspent' || kind === 'turned-away') return failed(reply);
  if (reply.status > 0 && reply.status < 400 && !reply.code) return { outcome: 'succeeded', reply };
  return kind === 'answered' ? failed(reply) : unknown(reply);
}

function definite(reply: Reply): Step {
  const ending = atFaceValue(reply);
  return { change: ending.outcome === 'succeeded' ? 'succeeded' : 'dropped', ending };
}

/** The ending of a send whose own reply settles nothing. */
function unsettled(reply: Reply, kept: Kept): Ending {
  const kind = kindOf(reply);
  // "Unknown" would invite a person to start over on something that is known to have gone through.
  if (kept.succeeded && kind !== 'unmarked') return { outcome: 'failed', reply, reason: 'result-not-kept' };
  if (kind === 'turned-away') return { ...unknown(reply), earlierInDoubt: true };
  if (kept.under !== 'intent') return unknown(reply);
  if (kind === 'unmarked') return unknown(reply, 'unguarded');
  return kind === 'lost' ? { ...unknown(reply), reason: 'unconfirmed' } : unknown(reply);
}

/**
 * Whether an invalid token is sure never to have run: every earlier send was turned away, and the
 * store has lost nothing since the first began, so it would remember a run. A negative age means
 * that the clock was set back.
 */
function provesNothingRan({ intactMs = 0 }: Reply, kept: Kept, now: number): boolean {
  const age = now - kept.since;
  return kept.doubts === 1 && !kept.succeeded && age >= 0 && intactMs > age;
}

/** What a look-up adds to a reply, if anything. */
function afterLookUp({ reply, kept, oneBody }: Facts, found: Reply): Step | undefined {
  const sent = kindOf(reply);
  switch (kindOf(found)) {
    case 'answered':
      if (sent !== 'token-reused') {
        // The stored answer may be to another body, and only the guard can tell.
        if (!oneBody) return { again: 'same-token', ending: unsettled(reply, kept) };
        // The caller is to see the page that a stored redirect led to, if that worked.
        return definite(sent === 'unmarked' && isRedirect(found) ? reply : found);
      }
      if (found.status >= 400) {
        return {
          change: 'dropped',
          again: 'new-token',
          ending: { ...failed(reply), reason: 'token-invalid' },
        };
      }
      return {
        change: 'succeeded',
        ending: {
          outcome: 'failed',
          reply: found,
          reason: 'earlier-succeeded',
          rejectWith: 'earlier-succeeded',
        },
      };
    case 'outcome-unknown':
      // The route is guarded, so a re-send is safe, and it lets `recover` run.
      return { again: 'same-token', ending: unknown(found, 'outcome-unknown', reply.error) };
    case 'unspent':
      // The run that was in the way has ended with nothing done.
      return reply.code ? { again: 'same-token', ending: unsettled(reply, kept) } : undefined;
    case 'token-invalid':
      return sent === 'turned-away' ? undefined : { ending: unknown(found, 'outcome-unknown', reply.error) };
    default:
      return undefined;
  }
}

/** What to do after one send of a token. */
export function nextStep(facts: Facts): Step {
  const { reply, found, kept, now } = facts;
  const learned = found && afterLookUp(facts, found);
  if (learned) return learned;

  switch (kindOf(reply)) {
    case 'answered':
      return definite(reply);
    case 'unmarked':
      return kept.under === 'intent' ? { ending: unsettled(reply, kept) } : definite(reply);
    case 'unspent':
      return { change: 'turned-away', ending: failed(reply) };
    case 'turned-away':
      return {
        change: 'turned-away',
        ending: kept.doubts > 1 ? unsettled(reply, kept) : failed(reply),
      };
    case 'token-invalid':
      return provesNothingRan(reply, kept, now)
        ? { change: 'dropped', again: 'new-token', ending: failed(reply) }
        : { ending: unknown(reply, 'outcome-unknown') };
    default:
      return { ending: unsettled(reply, kept) };
  }
}

/** The ending of a write that should have carried a token, and could get none. */
export function withoutToken(reply: Reply, hasIntent: boolean, cause: unknown): Ending {
  if (hasIntent && kindOf(reply) === 'unmarked') return unknown(reply, 'unguarded', cause);
  const ending = atFaceValue(reply);
  if (reply.code !== 'token-missing') return ending;
  const status = (cause as { response?: { status?: number } } | undefined)?.response?.status;
  return { ...ending, cause, reason: status === 401 || status === 429 ? reasonFor({ status }) : reply.code };
}

/** What a page that has just opened learns from looking up a kept token. Nothing, if none of its sends is open. */
export function afterReload(kept: Kept, found: Reply | undefined): Step | undefined {
  const kind = found && kindOf(found);
  if (found && kind === 'answered') {
    // The page that a stored redirect leads to is not kept, so there is no result to show.
    return definite(isRedirect(found) ? { ...found, code: 'result-not-kept' } : found);
  }
  if (kept.doubts === 0 && kind !== 'outcome-unknown') return undefined;
  const isFinal = kind === 'outcome-unknown' || kind === 'token-invalid';
  return { ending: isFinal ? unknown({ status: 0 }, 'outcome-unknown') : unsettled({ status: 0 }, kept) };
}
