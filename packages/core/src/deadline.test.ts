import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { watchCall } from './deadline.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

async function reportsOf(ending: 'resolve' | 'reject', afterMs: number) {
  const reports = [];
  const call = new Promise((resolve, reject) => setTimeout({ resolve, reject }[ending], afterMs, 'reply'));
  void watchCall(
    () => call,
    100,
    (value) => reports.push(value),
    (error) => reports.push(error.message),
  );
  await vi.advanceTimersByTimeAsync(afterMs);
  expect(vi.getTimerCount()).toBe(0);
  return reports;
}

test.for([
  ['resolve', 50, 'reply'],
  ['reject', 50, 'failed (reply)'],
  ['resolve', 200, 'no answer in 100 ms'],
  ['reject', 200, 'no answer in 100 ms'],
] as const)(
  'a call that would %s after %i ms is reported once, as "%s"',
  async ([ending, afterMs, report]) => {
    expect(await reportsOf(ending, afterMs)).toEqual([expect.stringContaining(report)]);
  },
);
