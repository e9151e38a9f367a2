// Locks taken and released a second: one process, 64 in flight, each on a key that nobody else wants.
//
// The section only counts itself. Each peer runs on plain and on auto-pipelined ioredis.
import { startLockUsers } from '../harness/lock-users.js';
import { againstBestPeer, type Measure } from '../harness/measure.js';
import { checkRuns, interleave } from '../harness/rounds.js';
import { spread } from '../harness/statistics.js';

export const lockRate: Measure = async (bench) => {
  const contenders = await startLockUsers(bench, 1);
  const count = bench.pick(6000, 1000);

  const results = await interleave(
    contenders,
    bench.plan({ warmUps: 3, rounds: 13 }),
    async ({ name, users }) => {
      const { runs, seconds } = await users[0]!.call('takeFree', count, 64);
      checkRuns(name, runs, count);
      return count / seconds;
    },
  );

  const series = results.map((result) => ({ ...result, values: result.samples }));
  return {
    tables: [
      {
        caption: 'Uncontended locks, 64 in flight',
        head: ['Contender', 'A second'],
        rows: series.map(({ name, values }) => [name, spread(values)]),
      },
    ],
    comparisons: [
      {
        label: 'Uncontended locks',
        unit: 'a second',
        ...againstBestPeer(series, 'submit-once', 'higher'),
        target: { ratio: 1.5 },
      },
    ],
  };
};
