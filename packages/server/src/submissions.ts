import { nanoid } from 'nanoid';
import { withDeadline } from '../../core/src/deadline.js';
import { isSetupError } from '../../core/src/options.js';
import { pause } from '../../core/src/pause.js';
import { remembering } from '../../core/src/remember.js';
import { createBacklog } from './backlog.js';
import { decideSubmit, refusal, type Refusal, type Replay } from './decide.js';
import type { Report } from './events.js';
import { newToken, submissionId, type Digest, type Key } from './identity.js';
import { Run } from './run.js';
import { withDefaults, type Settings, type SubmissionOptions } from './settings.js';
import { ATTEMPT_LENGTH, FINGERPRINT_LENGTH, type Claim, type Standing } from './store.js';

/** One submit, as an adapter describes it. */
export interface Arrival {
  subject: string;
  key: Key;
  /** The method and the canonical URL. */
  route: string;
  /** The body in canonical form. */
  body: string | Uint8Array;
  canRecover: boolean;
  report?: Report | undefined;
}

export type Admission = Run | Replay | Refusal;

/** The submission state machine, which every adapter drives. */
export interface Submissions {
  readonly settings: Settings;
  idOf(subject: string, key: Key): string;
  /** Rejects with `store-unavailable`. */
  issue(subject: string, count: number): Promise<string[]>;
  /** Changes nothing. Rejects with `store-unavailable`. */
  read(id: string): Promise<Standing>;
  /** Claims the submission, or says why not. Whoever gets a `Run` must conclude it. */
  admit(arrival: Arrival): Promise<Admission>;
  close(): Promise<void>;
}

const FIRST_POLL_MS = 5;
const LONGEST_POLL_MS = 100;
// An answer is sent just before it is stored, so a corrected request can overtake its token's release.
const OTHER_REQUEST_WAIT_MS = 250;

/** The refusal for a failed store call. A mistake in the set-up is thrown on, to reach the app's logs. */
export function storeRefusal(error: unknown): Refusal {
  if (isSetupError(error)) throw error;
  return { ...refusal('store-unavailable'), error };
}

export function createSubmissions(options: SubmissionOptions, digest: Digest): Submissions {
  const settings = withDefaults(options);
  const { store, tokenTtlMs, resultTtlMs, leaseMs, waitMs, storeTimeoutMs } = settings;
  const backlog = createBacklog(settings);
  const lifetimes = { tokenTtlMs, resultTtlMs, leaseMs };
  const routePrints = remembering<string>();
  let stopUpkeep = store.open?.();

  const idOf = (subject: string, key: Key): string => submissionId(digest, subject, key);
  const tokenId = (subject: string, value: string): string => idOf(subject, { kind: 'token', value });
  const fingerprint = (data: string | Uint8Array): string => digest(data).slice(0, FINGERPRINT_LENGTH);
  // Its cap is how long a record lives: an older one may have expired.
  const capped = (found: Standing): Standing =>
    found.state === 'invalid' ? { ...found, intactMs: Math.min(found.intactMs, resultTtlMs) } : found;

  /** A step that gave no answer may have run, or may yet: undo it now, and again when it ends. */
  function undo(claim: Claim, step: Promise<unknown>, error: unknown): Refusal {
    const release = (): void => void backlog.deliver(() => store.release(claim)).catch(() => {});
    const refused = storeRefusal(error);
    release();
    step.then(release, release);
    return refused;
  }

  async function tryToClaim(arrival: Arrival, claim: Claim): Promise<Run | Refusal | Standing> {
    const { subject, key, report } = arrival;
    const next = key.kind === 'token' ? newToken(claim.id[0]) : undefined;
    const grantedAt = performance.now();
    const step = store.claim(claim, next && tokenId(subject, next));
    try {
      const found = await withDeadline(step, storeTimeoutMs);
      if (found.state !== 'claimed') return capped(found);
      return new Run(settings, backlog, {
        claim,
        grantedAt,
        nextToken: found.nextIssued ? next : undefined,
        report,
      });
    } catch (error) {
      return undo(claim, step, error);
    }
  }

  async function tryToRecover(
    { report }: Arrival,
    retry: Claim,
    body: string,
  ): Promise<Run | Refusal | undefined> {
    const claim = { ...retry, body };
    const grantedAt = performance.now();
    const step = store.takeOver(claim);
    try {
      if (!(await withDeadline(step, storeTimeoutMs))) return undefined;
      return new Run(settings, backlog, { claim, grantedAt, retryBody: retry.body, report });
    } catch (error) {
      return undo(claim, step, error);
    }
  }

  async function admit(arrival: Arrival): Promise<Admission> {
    const claim: Claim = {
      id: idOf(arrival.subject, arrival.key),
      attempt: nanoid(ATTEMPT_LENGTH),
      route: routePrints(arrival.route, fingerprint),
      body: fingerprint(arrival.body),
      lifetimes,
    };
    const arrivedAt = performance.now();

    for (let pollMs = FIRST_POLL_MS; ; pollMs = Math.min(pollMs * 2, LONGEST_POLL_MS)) {
      const closed = backlog.whyClosed();
      if (closed) return storeRefusal(closed);
      const found = await tryToClaim(arrival, claim);
      if ('type' in found) return found;

      const decision = decideSubmit(found, claim, arrival.canRecover);
      if (decision.type === 'replay' || decision.type === 'refuse') return decision;
      const recovery = decision.type === 'recover' && (await tryToRecover(arrival, claim, decision.body));
      if (recovery) return recovery;

      const otherwise = decision.type === 'wait' ? decision.otherwise : refusal('in-progress');
      const patienceMs = otherwise.code === 'in-progress' ? waitMs : Math.min(waitMs, OTHER_REQUEST_WAIT_MS);
      const leftMs = arrivedAt + patienceMs - performance.now();
      if (leftMs <= 0) return otherwise;
      await pause(Math.min(pollMs, Math.ceil(leftMs)));
    }
  }

  return {
    settings,
    idOf,
    admit,

    async issue(subject, count) {
      const shard = newToken()[0];
      const tokens = Array.from({ length: count }, () => newToken(shard));
      const steps = tokens.map((token) => store.issue(tokenId(subject, token), tokenTtlMs));
      await withDeadline(Promise.all(steps), storeTimeoutMs);
      return tokens;
    },

    read: async (id) => capped(await withDeadline(store.read(id), storeTimeoutMs)),

    async close() {
      stopUpkeep?.();
      stopUpkeep = undefined;
      await backlog.close();
    },
  };
}
