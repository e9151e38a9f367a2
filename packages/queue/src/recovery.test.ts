import { expect, test, vi } from 'vitest';
import { gate, until } from '../../../test/support/until.js';
import { redisStore } from '../../redis/src/index.js';
import { memoryStore } from '../../server/src/index.js';
import { emptied, jobKeys, openQueue, reaches, sharedRedis } from '../test/queues.js';

const { server, redis } = await sharedRedis();

const failure = new Error('the provider hung up');
const fail = () => Promise.reject(failure);

test('a job that throws is unknown and reported, and adding it again does not run it', async () => {
  const queue = openQueue(redis);
  const handler = vi.fn(fail);
  queue.work(handler);
  await queue.add('a', null);
  await emptied(server.admin, queue);

  expect(await queue.add('a', null)).toEqual({ state: 'unknown' });
  await emptied(server.admin, queue);
  expect(await queue.status('a')).toEqual({ state: 'unknown' });
  expect(handler).toHaveBeenCalledTimes(1);
  expect(queue.errors).toEqual([[failure, 'a']]);
});

test('after a throw, recover gives the result or asks for a rerun', async () => {
  const queue = openQueue(redis);
  const runs: string[] = [];
  queue.work((_, { id }) => (runs.includes(id) ? (runs.push(id), 'second try') : (runs.push(id), fail())), {
    recover: (took) => (took ? { result: 'found' } : 'rerun'),
  });
  await queue.add('took', true);
  await queue.add('did not', false);

  expect(await reaches(queue, 'took', 'done')).toMatchObject({ result: 'found' });
  expect(await reaches(queue, 'did not', 'done')).toMatchObject({ result: 'second try' });
  expect(runs.toSorted()).toEqual(['did not', 'did not', 'took']);
});

test('a recover that gives neither leaves the job unknown', async () => {
  const queue = openQueue(redis);
  const handler = vi.fn(fail);
  queue.work(handler, { recover: (() => {}) as any });
  await queue.add('a', null);
  await until(() => queue.errors.length === 2);
  expect(queue.errors[1][0].message).toContain("must give 'rerun' or { result }");
  await reaches(queue, 'a', 'unknown');
  expect(handler).toHaveBeenCalledTimes(1);
});

test('a job that always throws comes to rest after five recoveries, and an add gives it another', async () => {
  const queue = openQueue(redis);
  const handler = vi.fn(fail);
  queue.work(handler, { recover: () => 'rerun' });
  await queue.add('a', null);

  // Makes each back-off due at once.
  const prefix = `submit-once:queue:{${queue.name}}`;
  const [key] = await jobKeys(server.admin, queue);
  await until(async () => {
    await server.admin.zadd(`${prefix}:delayed`, 'XX', 1, key.slice(prefix.length + 1));
    await server.admin.zadd(`${prefix}:marker`, 0, '0');
    return !(await server.admin.exists(key));
  });
  expect(handler).toHaveBeenCalledTimes(6);

  handler.mockResolvedValue('mended' as never);
  expect(await queue.add('a', null, { delayMs: 3_600_000 })).toEqual({ state: 'unknown' });
  expect(await reaches(queue, 'a', 'done')).toMatchObject({ result: 'mended' });
});

test.each(['started', 'added again'])(
  'a job that was %s is not rerun when its record is lost',
  async (how) => {
    const first = openQueue(redis, { store: memoryStore() });
    first.work(fail, how === 'started' ? { recover: fail } : {});
    await first.add('a', null);
    await reaches(first, 'a', 'unknown');
    await first.close();
    if (how === 'added again') {
      const store = memoryStore();
      const read = async () => ({ state: 'unknown', route: '', body: '' }) as const;
      await openQueue(redis, { name: first.name, store: { ...store, read } }).add('a', null);
    }

    const next = openQueue(redis, { name: first.name, store: memoryStore() });
    const handler = vi.fn();
    next.work(handler);
    await emptied(server.admin, next);
    expect(await next.status('a')).toEqual({ state: 'unknown' });
    expect(handler).not.toHaveBeenCalled();
  },
);

test('a job that could not be claimed waits for the store, and then runs', async () => {
  const store = redisStore(redis);
  const claim = vi.fn(store.claim).mockImplementationOnce(fail);
  const queue = openQueue(redis, { store: { ...store, claim } });
  queue.work(() => 'ran');
  await queue.add('a', null);
  expect(await reaches(queue, 'a', 'done')).toMatchObject({ result: 'ran' });
  expect(claim).toHaveBeenCalledTimes(2);
});

test('a handler that hangs is aborted and gives up its place, and its late result is kept', async () => {
  const queue = openQueue(redis, { leaseMs: 400, maxRunMs: 200 });
  const wake = gate();
  queue.work((hangs, { signal }) => (hangs ? wake.opened.then(() => signal.aborted) : 'quick'), {
    concurrency: 1,
  });
  await queue.add('slow', true);
  await queue.add('next', false);

  await reaches(queue, 'next', 'done');
  expect(await queue.status('slow')).toEqual({ state: 'unknown' });
  wake.open();
  expect(await reaches(queue, 'slow', 'done')).toMatchObject({ result: true });
});
