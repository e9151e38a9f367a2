import { setupError, type Rule } from '../../core/src/options.js';
import { parseName } from '../../server/src/parse-name.js';
import type { Standing, StoredAnswer } from '../../server/src/store.js';
import type { JobId, JobStatus } from './types.js';

/** A job as BullMQ stores it. */
export interface StoredJob<Data> {
  v: 1;
  id: string;
  data: Data;
  /** It was added while the id's outcome was unknown, so it may only be recovered. */
  inDoubt?: true;
}

const LONGEST_DELAY_MS = 10 * 366 * 86_400_000;

export const aDelay: Rule = [
  'a number of milliseconds, up to 10 years',
  (value) => Number.isFinite(value) && (value as number) <= LONGEST_DELAY_MS,
];

/** A delay is often a difference of two times, so it may be a fraction, or already over. */
export const wholeDelay = (delayMs: number): number => Math.max(0, Math.ceil(delayMs));

export function idText(id: JobId): string {
  const text = parseName(id);
  if (text === undefined) throw setupError("A job's id must be a non-empty string or a number.");
  return text;
}

/** The data as the worker will see it, taken now so that later changes by the caller do not reach it. */
export function storedJob<Data>(id: string, data: Data): StoredJob<Data> {
  try {
    return JSON.parse(JSON.stringify({ v: 1, id, data })) as StoredJob<Data>;
  } catch (error) {
    throw setupError(`A job's data must be JSON, so nothing was added (${String(error)}).`);
  }
}

// The state machine stores HTTP answers. A result is the JSON body of a 200, and `undefined` is an empty one.
export const NOT_KEPT: StoredAnswer = { status: 200 };

export const answerOf = (result: unknown): StoredAnswer => ({
  status: 200,
  headers: {},
  body: new TextEncoder().encode(JSON.stringify(result) ?? ''),
});

/** What the store knows of a job: nothing, until it has started. */
export function statusOf<Result>(found: Standing): JobStatus<Result> | undefined {
  switch (found.state) {
    case 'issued':
    case 'invalid':
      return undefined;
    case 'running':
    case 'unknown':
      return { state: found.state };
    case 'done': {
      const { body } = found.answer;
      if (!body) return { state: 'done', result: undefined, resultNotKept: true };
      const text = new TextDecoder().decode(body);
      return { state: 'done', result: (text ? JSON.parse(text) : undefined) as Result };
    }
  }
}
