// CPU added per guarded submit over bare Express: the server process plus Redis, at 64 connections.
//
// Each contender has one long-lived, warmed server. They take short turns against one Redis, and each
// turn is set against bare Express's turn in the same round. A second bare server shows what the
// method reads when the true answer is zero. The load generator's own CPU is not counted. Our tokens are
// real, and each submit issues the next. The body has 140 bytes and the answer 70.
import { BARE, OURS, peersOn, startLoad, startServers, type Entry } from '../harness/guarded-servers.js';
import { againstBestPeer, type Measure } from '../harness/measure.js';
import { portsOf, redisCpu, startSingle } from '../harness/redis.js';
import { interleave } from '../harness/rounds.js';
import { figure, median, minus, spread, sum } from '../harness/statistics.js';

const WITHOUT_TRICK: Entry = {
  ...OURS,
  name: 'submit-once without dictionary mode',
  build: 'without-dictionary-mode',
};
const CONTROL: Entry = { ...BARE, name: 'bare Express again (the noise)', role: 'reference' };

export const cpu: Measure = async (bench) => {
  const redis = bench.own(await startSingle());
  const entries = [BARE, CONTROL, OURS, WITHOUT_TRICK, ...peersOn('node-redis', 'auto-pipelined ioredis')];
  const servers = await startServers(bench, entries, portsOf(redis)[0]!);
  const load = startLoad(bench);
  const count = bench.pick(800, 200);

  const results = await interleave(servers, bench.plan({ warmUps: 7, rounds: 81 }), async (server) => {
    const before = await redisCpu(redis);
    const { cpu } = await server.submit(load, { count, connections: 64 });
    return { node: cpu / count, redis: ((await redisCpu(redis)) - before) / count };
  });

  const totals = results.map(({ samples }) => samples.map(({ node, redis }) => node + redis));
  const series = results.map((result, i) => ({ ...result, values: minus(totals[i]!, totals[0]!) }));
  return {
    tables: [
      {
        caption: 'CPU per submit at 64 connections, µs',
        head: ['Contender', 'Node', 'Redis', 'Added', 'Added, mean'],
        rows: series.map(({ name, samples, values }) => [
          name,
          spread(samples.map(({ node }) => node)),
          figure(median(samples.map(({ redis }) => redis))),
          spread(values),
          // A median of short turns can miss rare, costly collections; the mean cannot.
          figure(sum(values) / values.length),
        ]),
      },
    ],
    comparisons: [
      {
        label: 'Server CPU added per submit',
        unit: 'µs',
        ...againstBestPeer(series, OURS.name),
        target: { ratio: 0.5 },
      },
      {
        label: 'Server CPU added, without dictionary mode',
        unit: 'µs',
        ...againstBestPeer(series, WITHOUT_TRICK.name),
      },
    ],
  };
};
