import { expect, test } from 'vitest';
import { audit } from './audit.js';
import { runSubmissionChaos, SCENARIOS } from './run.js';

test.for(Object.entries(SCENARIOS))('a short run passes: %s', { timeout: 200_000 }, async ([, scenario]) => {
  const report = await runSubmissionChaos(scenario, 1, 500);
  expect(report).toSatisfy(scenario.passes);
  expect(report.paid).toBeGreaterThan(100);
  expect(Object.keys(report.faults).sort()).toEqual(Object.keys(scenario.faults).sort());
});

test('the audit finds each kind of broken promise', () => {
  const told = (intent, last, ...receipts) => ({
    intent,
    last,
    sends: 2,
    receipts: receipts.map((receipt) => ({ intent, receipt })),
  });
  const people = [
    told(1, 'executed', 1),
    told(2, 'executed', 1),
    told(3, 'unspent'),
    told(4, 'token-invalid'),
  ];
  const effects = [1, 1, 3].map((intent, i) => ({ intent, receipt: i + 1 }));
  expect(audit(people, effects)).toEqual({
    intents: 4,
    sends: 8,
    paid: 2,
    doubleRuns: 1,
    falseSuccesses: 1,
    falseFailures: 1,
    unknowns: 1,
  });
});
