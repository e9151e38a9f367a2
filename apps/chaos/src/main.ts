// npm run chaos -- [--seed 1] [--intents 10000] [--acquisitions 10000]
import { parseArgs } from 'node:util';
import { runLockChaos } from './locks/run.js';
import { runSubmissionChaos, SCENARIOS } from './submissions/run.js';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    intents: { type: 'string', default: '10000' },
    acquisitions: { type: 'string', default: '10000' },
  },
});

function numberOf(name: keyof typeof values): number {
  if (!/^[1-9]\d{0,5}$/.test(values[name]))
    throw new Error(`--${name} must be a whole number from 1 to 999999.`);
  return Number(values[name]);
}

function print(name: string, report: object, passed: boolean): void {
  console.log(`\n${passed ? 'PASS' : 'FAIL'} ${name}\n`, report);
  if (!passed) process.exitCode = 1;
}

const [seed, intents, acquisitions] = [numberOf('seed'), numberOf('intents'), numberOf('acquisitions')];
console.log(`Seed ${seed}`);

for (const [name, scenario] of Object.entries(SCENARIOS)) {
  const report = await runSubmissionChaos(scenario, seed, intents);
  print(name, report, scenario.passes(report));
}
const locks = await runLockChaos({ seed, acquisitions });
print('locks', locks, locks.overlaps + locks.fenceRegressions === 0);
