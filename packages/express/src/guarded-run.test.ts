import timeout from 'connect-timeout';
import express from 'express';
import createError from 'http-errors';
import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { ifMatch, submissionOf } from 'submit-once/express';
import { expect, test, vi } from 'vitest';
import { gate, until } from '../../../test/support/until.js';
import { guardedApp, onEachStore, receipt } from '../test/guarded-app.js';

const notFound = () => Object.assign(new Error('The provider said 404'), { status: 404 });

onEachStore((newStore) => {
  test.for([
    ['answers 500', 500, (req, res) => res.sendStatus(500)],
    ['answers 408', 408, (req, res) => res.sendStatus(408)],
    ['throws an error that becomes a 404', 404, () => Promise.reject(notFound())],
    ['throws nothing at all', 500, () => Promise.reject()],
    ['calls next with an error, later', 404, (req, res, next) => void setImmediate(() => next(notFound()))],
    ['sends a file that is missing', 404, (req, res) => res.download('missing.pdf')],
    ['has no format that the client accepts', 406, (req, res) => res.format({})],
    ['passes on to a 404', 404, (req, res, next) => next()],
  ] as const)('a handler that %s leaves the outcome unknown', async ([, status, handler]) => {
    const { token, submit, runs } = await guardedApp({ store: newStore(), handler });
    const key = await token();
    expect(await submit(key)).toMatchObject({ status, mark: 'outcome-unknown' });
    expect(await submit(key)).toMatchObject({ status: 409, mark: 'outcome-unknown' });
    expect(await submit(key, { amount: 20 })).toMatchObject({ status: 409, mark: 'outcome-unknown' });
    expect(runs).toHaveBeenCalledOnce();
  });

  test.for([
    ['an http-errors 4xx', createError(402), undefined, 'replayed'],
    ['what isRefusal accepts', notFound(), (error) => error.status === 404, 'replayed'],
    ['what an async isRefusal rejects', notFound(), async () => false, 'outcome-unknown'],
  ] as const)('after a throw of %s, a retry is told so', async ([, error, isRefusal, mark]) => {
    const { token, submit } = await guardedApp({
      store: newStore(),
      isRefusal,
      handler: () => Promise.reject(error),
    });
    const key = await token();
    await submit(key);
    expect((await submit(key)).mark).toBe(mark);
  });

  test('a throw after the answer has ended changes nothing', async () => {
    const handler = async (req, res) => {
      receipt(req, res);
      await once(res, 'finish');
      throw new Error('The e-mail failed');
    };
    const { token, submit, lookUp, reaches } = await guardedApp({ store: newStore(), handler });
    const key = await token();
    const first = await submit(key);
    await reaches(key, 'replayed');
    expect((await lookUp(key)).text).toBe(first.text);
  });

  test('a throw in the middle of the answer leaves the outcome unknown', async () => {
    const handler = async (req, res) => (res.write('half'), Promise.reject(createError(400)));
    const { token, submit } = await guardedApp({ store: newStore(), handler });
    const key = await token();
    await expect(submit(key)).rejects.toThrow(TypeError);
    expect((await submit(key)).mark).toBe('outcome-unknown');
  });

  test('nothingHappened makes the token valid again, for any body and whatever the status', async () => {
    const { token, submit, runs } = await guardedApp({ store: newStore() });
    runs.mockImplementationOnce(
      (req: any, res: any) => (submissionOf(req).nothingHappened(), res.sendStatus(503)),
    );
    runs.mockImplementationOnce(
      (req: any) => (submissionOf(req).nothingHappened(), Promise.reject(notFound())),
    );
    const key = await token();
    expect(await submit(key, { amount: -1 })).toMatchObject({ status: 503, mark: 'unspent' });
    expect(await submit(key, { amount: 0 })).toMatchObject({ status: 404, mark: 'unspent' });
    expect(await submit(key, { amount: 10 })).toMatchObject({ status: 201, mark: 'executed' });
    expect(new Set(runs.mock.calls.map(([req]: any) => submissionOf(req).id)).size).toBe(1);
  });

  test('a refusal by a later middleware does not make the token valid again', async () => {
    const { app, token, submit, runs } = await guardedApp({
      store: newStore(),
      handler: (req, res, next) => next(),
    });
    app.post('/pay', ifMatch(receipt));
    const key = await token();
    expect(await submit(key)).toMatchObject({ status: 428, mark: 'outcome-unknown' });
    await submit(key);
    expect(runs).toHaveBeenCalledOnce();
  });

  test('the guard settles when its run has ended, so that a wrapper can wait for it', async () => {
    const { app, guard, token, submit } = await guardedApp({ store: newStore() });
    const order: string[] = [];
    const guarded = guard.protect(async (req, res) => (res.end(), await sleep(20), order.push('handler')));
    app.post('/wrapped', express.json(), async (...args) => (await guarded(...args), order.push('wrapper')));
    await submit(await token(), {}, { path: '/wrapped' });
    await expect.poll(() => order).toEqual(['handler', 'wrapper']);
  });

  test('nothingHappened cannot take back an answer that said "executed"', async () => {
    const handler = (req, res) => (res.sendStatus(402), submissionOf(req).nothingHappened());
    const { token, submit } = await guardedApp({ store: newStore(), handler });
    const key = await token();
    expect([(await submit(key)).mark, (await submit(key)).mark]).toEqual(['executed', 'replayed']);
  });

  test.for([
    ['awaits', (opened) => async (req, res) => (await opened, receipt(req, res))],
    ['uses a callback', (opened) => (req, res) => void opened.then(() => receipt(req, res))],
    [
      'writes in parts',
      (opened) => (req, res) => void opened.then(() => (res.status(201).write('a'), res.end('b'))),
    ],
  ] as const)('a handler that %s runs on, alone, after its client has left', async ([, handlerOn]) => {
    const { open, opened } = gate();
    const route = { recover: () => 'rerun' };
    const { token, submit, runs } = await guardedApp({
      store: newStore(),
      waitMs: 50,
      route,
      handler: handlerOn(opened),
    });
    const key = await token();
    const leave = new AbortController();
    const first = submit(key, undefined, { signal: leave.signal }).catch(() => {});
    const [, res]: any = await until(() => runs.mock.calls[0]);
    leave.abort();
    await Promise.all([first, once(res, 'close')]);

    expect((await submit(key)).mark).toBe('in-progress');
    open();
    await expect.poll(() => submit(key)).toMatchObject({ status: 201, mark: 'replayed' });
    expect(runs).toHaveBeenCalledOnce();
  });

  test.for([503, 400])(
    'nothing runs beside a handler that a timeout middleware answered for with %i',
    async (status) => {
      const { open, opened } = gate();
      const store = newStore();
      const route = { recover: vi.fn((req, res) => res.json('found')) };
      const retrying = await guardedApp({ store, route, waitMs: 50 });
      const { app, token, submit, reaches } = await guardedApp({
        store,
        before: [express.json(), timeout('500ms')],
        handler: async (req, res) => (await opened, receipt(req, res)),
      });
      const key = await token();
      app.use((error, req, res, _next) => res.headersSent || res.sendStatus(status));

      expect(await submit(key)).toMatchObject({ status, mark: 'outcome-unknown' });
      expect((await retrying.submit(key)).mark).toBe('in-progress');
      expect(route.recover).not.toHaveBeenCalled();
      open();
      await reaches(key, 'outcome-unknown');
      expect((await retrying.submit(key)).text).toBe('"found"');
    },
  );

  test.for(['during', 'before'])(
    'a client that leaves %s a piped answer leaves the outcome unknown',
    async (when) => {
      const source = new PassThrough();
      const handler = async (req, res) => {
        if (when === 'before') await once(res, 'close');
        source.pipe(res);
        source.write('part');
      };
      const { token, submit, runs } = await guardedApp({ store: newStore(), handler });
      const key = await token();
      const leave = new AbortController();
      const first = submit(key, undefined, { signal: leave.signal }).catch(() => {});
      await until(() =>
        when === 'before' ? runs.mock.calls[0] : (runs.mock.calls[0] as any)[1].headersSent,
      );
      leave.abort();
      await first;
      expect((await submit(key)).mark).toBe('outcome-unknown');
    },
  );

  test('a handler that takes three leases keeps its claim', async () => {
    const handler = async (req, res) => (await sleep(3000), res.json(submissionOf(req).signal.aborted));
    const { token, submit, runs } = await guardedApp({
      store: newStore(),
      leaseMs: 1000,
      route: { recover: () => 'rerun' },
      handler,
    });
    const key = await token();
    expect((await Promise.all([submit(key), submit(key)])).map(({ text }) => text)).toEqual([
      'false',
      'false',
    ]);
    expect(runs).toHaveBeenCalledOnce();
  });

  test('past maxRunMs the signal aborts and the outcome is unknown, until the late answer comes', async () => {
    const { open, opened } = gate();
    const handler = async (req, res) => (
      await once(submissionOf(req).signal, 'abort'),
      await opened,
      receipt(req, res)
    );
    const { token, submit, reaches, events } = await guardedApp({
      store: newStore(),
      leaseMs: 60,
      maxRunMs: 100,
      handler,
    });
    const key = await token();
    const first = submit(key);
    await reaches(key, 'outcome-unknown');
    open();
    expect((await first).mark).toBe('executed');
    await reaches(key, 'replayed');
    expect(events.filter(({ type }) => type === 'lease-lost')).toHaveLength(1);
  });
});
