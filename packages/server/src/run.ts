import { withDeadline } from '../../core/src/deadline.js';
import { submitOnceError } from '../../core/src/errors.js';
import { keepLease } from '../../core/src/lease.js';
import type { Backlog } from './backlog.js';
import type { GuardEvent, Report } from './events.js';
import type { Settings } from './settings.js';
import type { Claim, StoredAnswer } from './store.js';

/** What a guarded handler can learn and say about its submission. */
export interface Submission {
  /** The same on every retry. Give it to the payment provider as its idempotency key. */
  readonly id: string;
  /** Aborts when the lease is lost or `maxRunMs` has passed; not when the client leaves. */
  readonly signal: AbortSignal;
  /** Says that this run had no effect, so its token is valid again. Call it before answering. */
  readonly nothingHappened: () => void;
}

export type Ending =
  | { type: 'executed'; answer: StoredAnswer }
  | { type: 'unspent' }
  | { type: 'outcome-unknown'; error?: unknown };

export interface Grant {
  claim: Claim;
  /** `performance.now()` from before the claim was sent. */
  grantedAt: number;
  nextToken?: string | undefined;
  /** For a recovery: the fingerprint of the retry's body. The claim holds that of the first. */
  retryBody?: string;
  report: Report | undefined;
}

/** A granted claim, from its start to its stored outcome. It keeps its lease until `conclude`. */
export class Run {
  readonly type = 'run';
  readonly id: string;
  readonly nextToken: string | undefined;
  /** The run must call `recover`, not the handler, until `rerun` says otherwise. */
  isRecovering: boolean;

  private readonly stopLease: () => void;
  private readonly leaveBacklog: () => void;
  private controller: AbortController | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly backlog: Backlog,
    private readonly grant: Grant,
  ) {
    const { leaseMs } = settings;
    const { grantedAt } = grant;
    this.id = grant.claim.id;
    this.nextToken = grant.nextToken;
    this.isRecovering = grant.retryBody !== undefined;
    this.stopLease = keepLease({
      leaseMs,
      grantedAt,
      renew: () => this.renew(),
      onLost: () => this.abort(),
    });
    this.leaveBacklog = backlog.add(this);
  }

  /** Aborts when the run can no longer be sure that it is the only one. Made on first use: it is costly. */
  get signal(): AbortSignal {
    return (this.controller ??= new AbortController()).signal;
  }

  /** `recover` is answering for another body than this retry's, so its answer must not be sent. */
  get isForOtherBody(): boolean {
    return this.isRecovering && this.grant.retryBody !== this.grant.claim.body;
  }

  /** Turns a recovery into a run of the retry's body. Resolves false if the handler must not run. */
  async rerun(): Promise<boolean> {
    const { store, storeTimeoutMs } = this.settings;
    const claim = { ...this.grant.claim, body: this.grant.retryBody! };
    if (!(await withDeadline(store.adopt(claim), storeTimeoutMs).catch(() => false))) return false;
    this.grant.claim = claim;
    this.isRecovering = false;
    return true;
  }

  /** Stores the outcome, retrying while the store is away. Never rejects. */
  async conclude(ending: Ending): Promise<void> {
    const { id } = this;
    const { report } = this.grant;
    this.stopLease();
    this.leaveBacklog();
    report?.(this.eventFor(ending));
    try {
      if ((await this.backlog.deliver(() => this.store(ending))) === false)
        report?.({ type: 'not-stored', id });
    } catch (error) {
      report?.({ type: 'not-stored', id, error });
    }
  }

  loseLease(): void {
    this.stopLease();
    this.abort();
  }

  private async renew(): Promise<boolean> {
    const { store, maxRunMs, storeTimeoutMs } = this.settings;
    const { claim, grantedAt } = this.grant;
    const isOwned =
      performance.now() - grantedAt < maxRunMs && (await withDeadline(store.renew(claim), storeTimeoutMs));
    // Its handler may never end, and must then be free to be collected.
    if (!isOwned) this.leaveBacklog();
    return isOwned;
  }

  private abort(): void {
    if (this.signal.aborted) return;
    const message = "This run's lease has ended, so a retry may take over. Start no further effects.";
    this.controller!.abort(submitOnceError('outcome-unknown', message));
    this.grant.report?.({ type: 'lease-lost', id: this.id });
  }

  private store(ending: Ending): Promise<boolean | void> {
    const { store, maxResultBytes } = this.settings;
    const { claim } = this.grant;
    switch (ending.type) {
      case 'executed': {
        const { status, body } = ending.answer;
        return store.finish(claim, body && body.length <= maxResultBytes ? ending.answer : { status });
      }
      case 'unspent':
        return store.release(claim);
      case 'outcome-unknown':
        return store.abandon(claim);
    }
  }

  private eventFor(ending: Ending): GuardEvent {
    const { id } = this;
    const durationMs = performance.now() - this.grant.grantedAt;
    switch (ending.type) {
      case 'executed':
        return {
          type: this.isRecovering ? 'recovered' : 'executed',
          id,
          status: ending.answer.status,
          durationMs,
        };
      case 'unspent':
        return { type: 'unspent', id, durationMs };
      case 'outcome-unknown':
        return { type: 'outcome-unknown', id, durationMs, error: ending.error };
    }
  }
}
