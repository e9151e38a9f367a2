import { appendFileSync, readFileSync } from 'node:fs';

/** `call` names one `withLock` call. */
export type Event =
  | { type: 'enter'; call: string; pid: number; key: number; fence: number }
  | { type: 'abort' | 'exit' | 'succeeded'; call: string }
  | { type: 'refused'; code: string }
  | { type: 'killed'; pid: number }
  /** The process could run no code from `since` until about now. */
  | { type: 'paused'; pid: number; since: number };

export type Entry = Event & { at: number };

/** Milliseconds on the monotonic clock, which all processes of a machine share. */
export const clock = (): number => Number(process.hrtime.bigint() / 1000n) / 1000;

/** Each entry is one append, so the file's order is the order of events, and Redis has no part in it. */
export function append(file: string, event: Event): void {
  appendFileSync(file, `${JSON.stringify({ ...event, at: clock() })}\n`);
}

export const readLog = (file: string): Entry[] =>
  readFileSync(file, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line) as Entry);
