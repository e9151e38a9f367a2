import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startProcess } from '../../../test/support/processes.js';
import { startRedis } from '../../../test/support/redis-server.js';
import { until } from '../../../test/support/until.js';
import { callerOf } from '../test/guarded-app.js';

async function twoServers(options) {
  const redis = await startRedis();
  const dir = mkdtempSync(join(tmpdir(), 'submit-once-runs-'));
  const env = { REDIS_URL: redis.url, LOG: join(dir, 'runs'), OPTIONS: JSON.stringify(options) };
  writeFileSync(env.LOG, '');
  const start = async () => {
    const server = await startProcess(new URL('../test/guard-process.ts', import.meta.url), env);
    return { ...server, ...callerOf(server.ready.url) };
  };
  const [a, b] = await Promise.all([start(), start()]);
  onTestFinished(async () => {
    await Promise.all([a.kill(), b.kill()]);
    await redis.stop();
    rmSync(dir, { recursive: true });
  });
  return { a, b, runs: () => readFileSync(env.LOG, 'utf8').split('\n').length - 1 };
}

const HOLD = { hold: true };

test('200 concurrent submits over two processes make one run and 200 equal answers', async () => {
  const { a, b, runs } = await twoServers({ waitMs: 20_000 });
  const key = await a.token();
  const answers = await Promise.all(Array.from({ length: 200 }, (_, i) => [a, b][i % 2].submit(key)));
  expect(new Set(answers.map(({ status, text }) => status + text)).size).toBe(1);
  expect([answers[0].status, answers.filter(({ mark }) => mark === 'executed').length, runs()]).toEqual([
    201, 1, 1,
  ]);
});

test.for([
  ['/pay', { status: 409, mark: 'outcome-unknown' }],
  ['/recoverable', { status: 200, text: '{"by":"recover"}' }],
] as const)(
  'after kill -9 in the handler of %s, a retry waits out the lease and runs nothing',
  async ([path, outcome]) => {
    const { a, b, runs } = await twoServers({ leaseMs: 2500, waitMs: 0 });
    const key = await b.token();
    a.submit(key, HOLD, { path }).catch(() => {});
    await until(runs);
    await a.kill();

    expect((await b.submit(key, HOLD, { path })).mark).toBe('in-progress');
    await b.reaches(key, 'outcome-unknown');
    expect(await b.submit(key, HOLD, { path })).toMatchObject(outcome);
    expect(runs()).toBe(1);
  },
);

test.for([
  ['/pay', 'handler'],
  ['/recoverable', 'recover'],
])('a process frozen past its lease on %s leaves the answer of the %s', async ([path, by]) => {
  const { a, b, runs } = await twoServers({ leaseMs: 500 });
  const key = await b.token();
  const first = a.submit(key, HOLD, { path });
  await until(runs);
  a.freeze();
  await b.reaches(key, 'outcome-unknown');
  await b.submit(key, HOLD, { path });

  a.thaw();
  a.child.send('go');
  await first;
  // The frozen process's own look-up follows its late write on the same connection.
  expect(JSON.parse((await a.lookUp(key)).text).by).toBe(by);
  expect(runs()).toBe(1);
});
