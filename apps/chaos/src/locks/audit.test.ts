import { expect, test } from 'vitest';
import { audit } from './audit.js';

const a = { type: 'enter', call: 'a', pid: 1, key: 0, fence: 10, at: 0 };
const b = { type: 'enter', call: 'b', pid: 2, key: 0, fence: 20, at: 1000 };
const of = (type: string) => ({ type, call: 'a', pid: 1, at: 500 });
const paused = (since: number, at: number) => ({ type: 'paused', pid: 1, since, at });

test.each([
  ['one after the other', [a, of('exit'), b], {}],
  ['different keys', [a, { ...b, key: 1 }], {}],
  ['after a kill', [a, of('killed'), b], {}],
  ['side by side', [a, b], { overlaps: 1 }],
  ['after an abort', [a, of('abort'), b], { overlapsAfterAbort: 1 }],
  ['before an abort', [a, b, of('abort')], { overlaps: 1 }],
  ['after an abort that ended in success', [a, of('abort'), b, of('succeeded')], { overlaps: 1 }],
  ['during a freeze', [a, b, paused(100, 2000)], { overlapsWhileFrozen: 1 }],
  ['after a freeze', [a, paused(100, 200), b], { overlaps: 1 }],
  ['during a freeze that ended in success', [a, b, paused(100, 2000), of('succeeded')], { overlaps: 1 }],
  ['with the same fence', [a, of('exit'), { ...b, fence: 10 }], { fenceRegressions: 1 }],
])('judges two holders %s', (_, log, found) => {
  const clean = { overlaps: 0, fenceRegressions: 0, overlapsAfterAbort: 0, overlapsWhileFrozen: 0 };
  expect(audit(log as any)).toMatchObject({ ...clean, ...found });
});
