import { expect, test } from 'vitest';
import { FAULTS } from './faults.js';
import { runLockChaos } from './run.js';

test('through every kind of fault, no holders overlap untold and fences only grow', async () => {
  const report = await runLockChaos({ seed: Number(process.env.SEED ?? 1), acquisitions: 1000 });
  expect(report).toMatchObject({ overlaps: 0, fenceRegressions: 0 });
  expect(report.acquisitions).toBeGreaterThanOrEqual(1000);
  expect(Object.keys(report.faults).sort()).toEqual(Object.keys(FAULTS).sort());
  expect(report.refusals['lock-lost']).toBeGreaterThan(0);
}, 120_000);
