// Node's memory over 1,000,000 guarded submits on Redis, at 64 connections.
//
// One server takes them all, with real tokens. After each tenth it collects its garbage and reports.
// The growth per submit is taken from the second reading to the last, once the code is compiled.
import { OURS, startLoad, startServer } from '../harness/guarded-servers.js';
import type { Measure } from '../harness/measure.js';
import { portsOf, redisMemory, startSingle } from '../harness/redis.js';
import { figure } from '../harness/statistics.js';

const READINGS = 10;

export const soak: Measure = async (bench) => {
  const redis = bench.own(await startSingle());
  const ours = await startServer(bench, OURS, portsOf(redis)[0]!);
  const load = startLoad(bench);
  const count = bench.pick(1_000_000, 10_000) / READINGS;

  const rows: string[][] = [];
  const kept: number[] = [];
  for (let reading = 1; reading <= READINGS; reading++) {
    const { cpu } = await ours.submit(load, { count, connections: 64 });
    const { heapUsed, external, rss } = await ours.server.call('memory');
    const megabytes = [heapUsed, external, rss, await redisMemory(redis)].map((bytes) => bytes / 1e6);
    rows.push([reading * count, ...megabytes, cpu / count].map(figure));
    kept.push(heapUsed + external);
  }

  const growth = (kept.at(-1)! - kept[1]!) / ((READINGS - 2) * count);
  return {
    tables: [
      {
        caption: `Soak: Node keeps ${growth.toFixed(2)} more bytes per submit`,
        head: ['Submits', 'Heap, MB', 'Buffers, MB', 'Resident, MB', 'Redis, MB', 'Node CPU each, µs'],
        rows,
      },
    ],
    comparisons: [],
  };
};
