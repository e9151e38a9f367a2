import type { Entry } from './log.js';

export interface LockAudit {
  acquisitions: number;
  /** Calls that were rejected, by error code. */
  refusals: Record<string, number>;
  /** Must be 0: a holder entered beside one that was alive, able to run and not told. */
  overlaps: number;
  /** Must be 0: a holder's fence was no higher than an earlier one's. */
  fenceRegressions: number;
  /** A holder entered beside one whose signal had already aborted. */
  overlapsAfterAbort: number;
  /**
   * A holder was frozen past its lease. No lock can tell a frozen process in time, so these are allowed,
   * provided that its fence was the lower one and its call did not succeed.
   */
  overlapsWhileFrozen: number;
}

type Enter = Extract<Entry, { type: 'enter' }>;

// A process that wakes needs a few turns of its event loop to run its overdue timers.
const WAKING_MS = 50;

export function audit(log: Entry[]): LockAudit {
  const report: LockAudit = {
    acquisitions: 0,
    refusals: {},
    overlaps: 0,
    fenceRegressions: 0,
    overlapsAfterAbort: 0,
    overlapsWhileFrozen: 0,
  };
  const pauses = log.filter((entry) => entry.type === 'paused');
  const succeeded = new Set(log.flatMap((entry) => (entry.type === 'succeeded' ? entry.call : [])));
  const inside = new Map<string, Enter>();
  const aborted = new Set<string>();
  const killed = new Set<number>();
  const highestFence = new Map<number, number>();

  const wasFrozen = ({ pid, call }: Enter, at: number): boolean =>
    !succeeded.has(call) &&
    pauses.some((pause) => pause.pid === pid && pause.since <= at && at <= pause.at + WAKING_MS);

  function enter(entry: Enter): void {
    report.acquisitions++;
    if (entry.fence > (highestFence.get(entry.key) ?? 0)) {
      highestFence.set(entry.key, entry.fence);
    } else if (wasFrozen(entry, entry.at)) {
      // It was frozen between its grant and its first line.
      report.overlapsWhileFrozen++;
      return;
    } else {
      report.fenceRegressions++;
    }
    for (const earlier of inside.values()) {
      if (earlier.key !== entry.key || killed.has(earlier.pid)) continue;
      if (aborted.has(earlier.call) && !succeeded.has(earlier.call)) report.overlapsAfterAbort++;
      else if (wasFrozen(earlier, entry.at)) report.overlapsWhileFrozen++;
      else report.overlaps++;
    }
    inside.set(entry.call, entry);
  }

  for (const entry of log) {
    if (entry.type === 'enter') enter(entry);
    else if (entry.type === 'abort') aborted.add(entry.call);
    else if (entry.type === 'exit') inside.delete(entry.call);
    else if (entry.type === 'killed') killed.add(entry.pid);
    else if (entry.type === 'refused') report.refusals[entry.code] = (report.refusals[entry.code] ?? 0) + 1;
  }
  return report;
}
