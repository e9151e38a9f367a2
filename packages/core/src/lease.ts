export interface LeaseOptions {
  leaseMs: number;
  /** `performance.now()` from before the step that granted the lease was sent. */
  grantedAt: number;
  /** Extends the lease by `leaseMs`. Resolves false if it now belongs to someone else. */
  renew: () => Promise<boolean>;
  /** Called once: a little before the store could let the lease lapse, or when a renewal is refused. */
  onLost: () => void;
}

const RENEW_AFTER = 1 / 3;
const RETRY_AFTER = 1 / 10;
// The holder must learn of a loss before anyone else can take over, even if timers run late.
const TRUSTED_FOR = 0.85;

/**
 * Renews a lease until the returned function is called or a renewal is refused. Renewing goes on after
 * `onLost`, because a store may give a lapsed lease back to its owner.
 */
export function keepLease({ leaseMs, grantedAt, renew, onLost }: LeaseOptions): () => void {
  let stopped = false;
  let lost = false;
  let lossTimer: ReturnType<typeof setTimeout> | undefined;
  // Whole milliseconds let Node keep equal delays in one timer list.
  const until = (share: number): number =>
    Math.max(0, Math.round(grantedAt + leaseMs * share - performance.now()));
  let renewalTimer = setTimeout(startRenewal, until(RENEW_AFTER));

  function lose(): void {
    if (lost || stopped) return;
    lost = true;
    onLost();
  }

  function startRenewal(): void {
    lossTimer ??= setTimeout(lose, until(TRUSTED_FOR));
    const sentAt = performance.now();
    renew().then(
      (owned) => {
        if (!owned || stopped) return lose();
        grantedAt = sentAt;
        clearTimeout(lossTimer);
        lossTimer = undefined;
        renewalTimer = setTimeout(startRenewal, until(RENEW_AFTER));
      },
      () => {
        if (!stopped) renewalTimer = setTimeout(startRenewal, leaseMs * RETRY_AFTER);
      },
    );
  }

  return () => {
    stopped = true;
    clearTimeout(renewalTimer);
    clearTimeout(lossTimer);
  };
}
