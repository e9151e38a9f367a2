import express from 'express';
import createError from 'http-errors';
import { submissionOf } from 'submit-once/express';
import { expect, test, vi } from 'vitest';
import { guardedApp, onEachStore } from '../test/guarded-app.js';

const found = (req, res) => res.status(201).set('X-Order', 'o-1').cookie('a', 'b').json({ amount: 10 });

onEachStore((newStore) => {
  async function afterCrash(recovery, options = {}) {
    const recover = vi.fn(recovery);
    const shop = await guardedApp({ store: newStore(), route: { recover }, ...options });
    shop.runs.mockImplementationOnce((req, res: any) => res.sendStatus(502));
    const key = await shop.token();
    await shop.submit(key, { amount: 10 });
    await shop.reaches(key, 'outcome-unknown');
    return { ...shop, key, recover };
  }

  test("recover runs once among many retries, under the first run's id, and its answer is stored", async () => {
    const { key, submit, runs, recover, events } = await afterCrash(found);
    const answers = await Promise.all(Array.from({ length: 10 }, () => submit(key)));
    expect(answers.map(({ status, text }) => status + text)).toEqual(Array(10).fill('201{"amount":10}'));
    expect([runs.mock.calls.length, recover.mock.calls.length]).toEqual([1, 1]);
    const { id } = submissionOf(runs.mock.calls[0][0] as any);
    expect(submissionOf(recover.mock.calls[0][0]).id).toBe(id);
    expect(events).toContainEqual({ type: 'recovered', id, status: 201, durationMs: expect.any(Number) });
  });

  test('recover may begin its answer after it has returned, as res.render does', async () => {
    const { key, submit } = await afterCrash((req, res) => void setTimeout(found, 30, req, res));
    expect(await submit(key)).toMatchObject({ status: 201, mark: 'executed' });
  });

  test('"rerun" runs the handler, and adopts an edited body', async () => {
    const { key, submit, runs } = await afterCrash(async () => 'rerun');
    const rerun = await submit(key, { amount: 20 });
    expect([rerun.mark, JSON.parse(rerun.text).paid]).toEqual(['executed', { amount: 20 }]);
    expect((await submit(key, { amount: 20 })).mark).toBe('replayed');
    expect((await submit(key, { amount: 10 })).mark).toBe('token-reused');
    expect(runs).toHaveBeenCalledTimes(2);
  });

  test('an answer that recover gives to an edited body is stored, but not sent', async () => {
    const { key, submit, runs } = await afterCrash(found);
    const edited = await submit(key, { amount: 20 });
    expect([edited.status, edited.mark, JSON.parse(edited.text).code]).toEqual([
      422,
      'token-reused',
      'token-reused',
    ]);
    expect(['X-Order', 'Set-Cookie', 'ETag'].map((name) => edited.headers.get(name))).toEqual([
      null,
      null,
      null,
    ]);
    const original = await submit(key, { amount: 10 });
    expect([original.mark, original.text, original.headers.get('X-Order')]).toEqual([
      'replayed',
      '{"amount":10}',
      'o-1',
    ]);
    expect(runs).toHaveBeenCalledOnce();
  });

  const UNSURE = {
    throws: () => Promise.reject(new Error('The database is away')),
    'throws what would be a refusal in a handler': () => Promise.reject(createError(404)),
    'answers 503': (req, res) => res.sendStatus(503),
    'says that nothing happened': (req, res) => (submissionOf(req).nothingHappened(), res.sendStatus(409)),
    'neither answers nor reruns': () => {},
  };
  const cases = Object.keys(UNSURE).flatMap(
    (name) =>
      [
        [name, 10],
        [name, 20],
      ] as const,
  );
  test.for(cases)('the outcome stays unknown if recover %s (amount %i)', async ([name, amount]) => {
    const { key, submit, runs, recover } = await afterCrash(UNSURE[name]);
    expect((await submit(key, { amount })).mark).toBe('outcome-unknown');
    recover.mockImplementation(found);
    expect((await submit(key)).status).toBe(201);
    expect(runs).toHaveBeenCalledOnce();
  });

  test("an unknown payment's token runs nothing on the refund route", async () => {
    const { key, app, guard, submit, lookUp } = await afterCrash(found);
    const [recover, refund] = [vi.fn(), vi.fn()];
    app.post('/refund', express.json(), guard.protect({ recover }, refund));
    expect(await submit(key, { amount: 10 }, { path: '/refund' })).toMatchObject({
      status: 422,
      mark: 'token-reused',
    });
    expect([recover.mock.calls, refund.mock.calls, (await lookUp(key)).mark]).toEqual([
      [],
      [],
      'outcome-unknown',
    ]);
  });
});
