import type { RefusalCode } from '../../core/src/codes.js';
import type { Answer, Fingerprints, Standing } from './store.js';

export interface Refusal {
  type: 'refuse';
  code: RefusalCode;
  /** On `token-invalid`. */
  intactMs?: number;
  /** On `result-not-kept`. */
  originalStatus?: number;
  /** On `store-unavailable`. */
  error?: unknown;
}

export interface Replay {
  type: 'replay';
  answer: Answer;
}

/** Claim again shortly; `otherwise` is the answer once patience runs out. */
interface Wait {
  type: 'wait';
  otherwise: Refusal;
}

interface Recover {
  type: 'recover';
  /** The fingerprint of the body whose outcome is unknown. */
  body: string;
}

export const refusal = (code: RefusalCode): Refusal => ({ type: 'refuse', code });

/** What a look-up is told. */
export function decideLookUp(found: Standing): Replay | Refusal | { type: 'unspent' } {
  switch (found.state) {
    case 'issued':
      return { type: 'unspent' };
    case 'invalid':
      return { ...refusal('token-invalid'), intactMs: found.intactMs };
    case 'running':
      return refusal('in-progress');
    case 'unknown':
      return refusal('outcome-unknown');
    case 'done':
      return found.answer.body
        ? { type: 'replay', answer: found.answer }
        : { ...refusal('result-not-kept'), originalStatus: found.answer.status };
  }
}

/** What becomes of a submit whose claim was not granted. */
export function decideSubmit(
  found: Standing,
  sent: Fingerprints,
  canRecover: boolean,
): Replay | Refusal | Wait | Recover {
  if ('route' in found) {
    const isSameRoute = found.route === sent.route;
    const isSame = isSameRoute && found.body === sent.body;
    if (found.state === 'running') {
      return { type: 'wait', otherwise: refusal(isSame ? 'in-progress' : 'token-reused') };
    }
    if (!(found.state === 'done' ? isSame : isSameRoute)) return refusal('token-reused');
    if (found.state === 'unknown' && canRecover) return { type: 'recover', body: found.body };
  }
  const decision = decideLookUp(found);
  // The token came back between the claim and the reading of it.
  return decision.type === 'unspent' ? { type: 'wait', otherwise: refusal('in-progress') } : decision;
}

/** Whether a status says for certain what was done. */
const isDefinite = (status: number): boolean => status < 500 && status !== 408;

/** What is known of a run when its answer begins, and again when it ends. */
export interface RunFacts {
  status: number;
  saidNothingHappened: boolean;
  /** `recover` is running, and has not asked for a rerun. */
  isRecovering: boolean;
  /** It threw an error that is no refusal, or its answer was cut short. */
  failed: boolean;
}

/** How a run ended, as the `Idempotency-Status` of its answer says it. */
export function decideEnding(facts: RunFacts): 'executed' | 'unspent' | 'outcome-unknown' {
  if (facts.saidNothingHappened) return facts.isRecovering ? 'outcome-unknown' : 'unspent';
  return !facts.failed && isDefinite(facts.status) ? 'executed' : 'outcome-unknown';
}

/** The default `isRefusal`: http-errors sets `expose` on the 4xx errors that an app throws on purpose. */
export const isExposed = (error: unknown): boolean => (error as { expose?: unknown } | null)?.expose === true;
