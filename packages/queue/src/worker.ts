import { DelayedError, Worker, type Job, type QueueBaseOptions } from 'bullmq';
import { nanoid } from 'nanoid';
import type { Run } from '../../server/src/run.js';
import type { StoredJob } from './jobs.js';
import { perform, type Work } from './perform.js';
import type { Records } from './records.js';
import type { Schedule } from './schedule.js';

export interface WorkerParts {
  name: string;
  bullOptions: QueueBaseOptions;
  concurrency: number;
  records: Records;
  schedule: Schedule;
  onBullError: (error: Error) => void;
}

export interface RunningWorker {
  /** Starts no more jobs, and resolves when the app's code has returned. */
  stop(): Promise<unknown>;
  /** Resolves when BullMQ has been told of every job in hand. */
  drained(): Promise<unknown>;
  close(): Promise<void>;
}

/** What is to become of a job after one delivery. */
type Next = { kind: 'finished' } | { kind: 'unknown' } | { kind: 'later'; at: number };

// A job that always throws, or always kills its worker, must come to rest.
const MAX_RECOVERIES = 5;
const RETRY_MS = 1000;
const LONGEST_RETRY_MS = 60_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

async function tracked<T>(pending: Set<Promise<unknown>>, promise: Promise<T>): Promise<T> {
  pending.add(promise);
  return promise.finally(() => pending.delete(promise));
}

/** BullMQ delivers a job at least once. The state machine decides which delivery runs it. */
export function startWorker<Data, Result>(parts: WorkerParts, work: Work<Data, Result>): RunningWorker {
  const { name, bullOptions, concurrency, records, schedule, onBullError } = parts;
  const { leaseMs, maxRunMs } = records.settings;
  const performing = new Set<Promise<unknown>>();
  const delivering = new Set<Promise<unknown>>();
  let stopped = false;

  /** A handler that hangs gives up its place once its lease has lapsed. A late result is still stored. */
  async function runToEnd(
    run: Run,
    job: StoredJob<Data>,
    mayHaveRun: boolean,
    allowed: typeof work,
  ): Promise<Next> {
    const ending = perform(run, job, mayHaveRun, allowed);
    const stored = ending.then((outcome) => run.conclude(outcome));
    let timer: NodeJS.Timeout | undefined;
    const overdue = new Promise<undefined>((resolve) => {
      timer = setTimeout(resolve, Math.min(maxRunMs + 2 * leaseMs, LONGEST_TIMER_MS), undefined);
    });
    const outcome = await tracked(performing, Promise.race([ending, overdue]));
    clearTimeout(timer);
    if (outcome) await stored;
    return { kind: outcome?.type === 'executed' ? 'finished' : 'unknown' };
  }

  async function deliver(job: Job<StoredJob<Data>>): Promise<Next> {
    const slot = { jobId: job.id!, deduplicationId: job.deduplicationId! };
    const delivery = nanoid();
    const start = await schedule.start(slot, delivery);
    if (start.kind === 'cancelled') return { kind: 'finished' };
    if (start.kind === 'postponed') return { kind: 'later', at: start.dueAt };

    const earlierRuns = job.attemptsMade + job.stalledCounter;
    const recover = earlierRuns <= MAX_RECOVERIES ? work.recover : undefined;
    const admission = await records
      .admit(job.data.id, recover !== undefined)
      .catch(async (error: unknown) => {
        await schedule.unstart(slot, delivery);
        throw error;
      });

    if (admission.type === 'run' && !stopped) {
      const mayHaveRun = start.kind === 'again' || job.data.inDoubt === true;
      const next = await runToEnd(admission, job.data, mayHaveRun, { ...work, recover });
      return recover ? next : { kind: 'finished' };
    }
    if (admission.type === 'run') {
      await admission.conclude({ type: 'unspent' });
    } else if (
      admission.type === 'replay' ||
      !['in-progress', 'store-unavailable'].includes(admission.code)
    ) {
      return { kind: 'finished' };
    }
    await schedule.unstart(slot, delivery);
    return { kind: 'later', at: Date.now() + (stopped ? 0 : RETRY_MS) };
  }

  async function onJob(job: Job<StoredJob<Data>>, token?: string): Promise<void> {
    const next = await deliver(job).catch((error: unknown): Next => {
      work.reportError(error, job.data.id);
      return { kind: 'later', at: Date.now() + RETRY_MS };
    });
    if (next.kind === 'finished') return;
    if (next.kind === 'unknown') throw new Error('The outcome is unknown; the next delivery recovers it.');
    await job.moveToDelayed(next.at, token);
    throw new DelayedError();
  }

  const worker = new Worker<StoredJob<Data>>(name, (job, token) => tracked(delivering, onJob(job, token)), {
    ...bullOptions,
    concurrency,
    // A dead worker's job comes back just after its lease has lapsed, and BullMQ itself never gives up on it.
    lockDuration: leaseMs,
    stalledInterval: Math.ceil(leaseMs / 5),
    maxStalledCount: Number.MAX_SAFE_INTEGER,
    runRetryDelay: RETRY_MS,
    settings: { backoffStrategy: (failures) => Math.min(RETRY_MS * 2 ** (failures - 1), LONGEST_RETRY_MS) },
  });
  worker.on('error', onBullError);

  return {
    async stop() {
      stopped = true;
      await worker.pause(true);
      return Promise.all(performing);
    },
    async drained() {
      await Promise.allSettled(delivering);
      await new Promise(setImmediate);
    },
    // BullMQ's own graceful close never ends while Redis is away.
    close: () => worker.close(true),
  };
}
