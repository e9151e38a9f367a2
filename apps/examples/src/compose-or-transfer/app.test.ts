import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { startProcess } from '../../../../test/support/processes.js';
import { startRedis } from '../../../../test/support/redis-server.js';
import { runMain } from '../../test/run-main.js';

test('of compose and transfer in two processes one succeeds, and other items are not blocked', async () => {
  const redis = await startRedis();
  onTestFinished(redis.stop);
  const fresh = JSON.stringify({ owner: 'ann', composed: false });
  await redis.admin.mset('item:ring', fresh, 'item:sword', fresh);
  const [composer, market] = await Promise.all(
    ['compose', 'market'].map(async (name) => {
      const started = await startProcess(new URL(`test/${name}-process.ts`, import.meta.url), {
        REDIS_URL: redis.url,
      });
      onTestFinished(started.kill);
      return started.child;
    }),
  );
  const answer = async (child) => (await once(child, 'message'))[0];

  market.send('ring');
  market.send('sword');
  expect(await answer(market)).toEqual({ id: 'sword', done: true });
  composer.send('save');
  expect(await Promise.all([composer, market].map(answer))).toEqual([
    { done: true },
    { id: 'ring', done: false },
  ]);
  expect(JSON.parse((await redis.admin.get('item:ring'))!)).toEqual({ owner: 'ann', composed: true });
});

test('the demonstration refuses the second use of the ring, and exits', async () => {
  expect(await runMain('compose-or-transfer')).toMatch(/give Bob the ring +refused/);
});
