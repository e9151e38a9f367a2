import express, { type RequestHandler } from 'express';
import { expect, onTestFinished, test } from 'vitest';
import { listen } from '../../../test/support/listen.js';
import { gate } from '../../../test/support/until.js';
import { memoryLocks, type Locks } from '../../lock/src/index.js';
import { probe } from '../../lock/test/holding.js';
import { lock } from './index.js';

const item = { name: 'item', waitMs: 0 };
const other = { name: 'other', waitMs: 0 };
const ran: RequestHandler = (_req, res) => void res.json('ran');

async function serve(app: express.Express) {
  const { url, stop } = await listen(app);
  onTestFinished(stop);
  return async (path: string) => (await fetch(url + path, { method: 'POST' })).json();
}

/** Answers a request that a callback-style pool resumes from inside another request's lock on `item`. */
async function resumedByHolder(locks: Locks, route: (waitForPool: RequestHandler) => RequestHandler[]) {
  const [queued, answered] = [gate<() => void>(), gate()];
  const holder = lock(locks, item, async (_req, res) => {
    const resume = await queued.opened;
    resume();
    await answered.opened;
    res.json('held');
  });
  const waiter = route((_req, _res, next) => queued.open(next));
  const post = await serve(express().post('/holder', holder).post('/waiter', waiter));
  const [, answer] = await Promise.all([post('/holder'), post('/waiter').finally(answered.open)]);
  return answer;
}

test("a request that a pool resumes inside another request's lock does not enter it", async () => {
  const locks = memoryLocks();
  const answer = await resumedByHolder(locks, (waitForPool) => [waitForPool, lock(locks, item, ran)]);
  expect(answer).toMatchObject({ code: 'locked' });
});

test('nor does a call in its handler, under a route lock of another name', async () => {
  const locks = memoryLocks();
  const probing = lock(locks, other, async (_req, res) => res.json(await probe(locks, item)));
  expect(await resumedByHolder(locks, (waitForPool) => [waitForPool, probing])).toBe('locked');
});

test('it still re-enters the route lock that it took before the pool', async () => {
  const locks = memoryLocks();
  const route = (waitForPool) => [lock(locks, other, waitForPool), lock(locks, other, ran)];
  expect(await resumedByHolder(locks, route)).toBe('ran');
});

test('a route lock re-enters what was taken inside an outer route lock of its request', async () => {
  const locks = memoryLocks();
  const inner = lock(locks, item, ran);
  const outer = lock(locks, other, (req, res, next) => locks.withLock(item, () => inner(req, res, next)));
  const post = await serve(express().post('/', outer));
  expect(await post('/')).toBe('ran');
});
