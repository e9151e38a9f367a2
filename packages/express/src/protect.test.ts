import express from 'express';
import Stripe from 'stripe';
import { submissionOf } from 'submit-once/express';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startProxy } from '../../../test/support/tcp-proxy.js';
import { guardedApp, onEachStore, receipt } from '../test/guarded-app.js';

onEachStore((newStore) => {
  test.for([
    [undefined, 400, 'token-missing'],
    ['', 400, 'token-malformed'],
    ['k'.repeat(10_000), 400, 'token-malformed'],
    ['one, two', 400, 'token-malformed'],
    ['caf\u00e9', 400, 'token-malformed'],
    ['never-issued', 410, 'token-invalid'],
    ['}{:*', 410, 'token-invalid'],
  ] as const)('a bad token (%#) is refused, and the handler does not run', async ([key, status, code]) => {
    const { submit, runs } = await guardedApp({ store: newStore() });
    const refused = await submit(key);
    expect([refused.status, refused.mark, refused.headers.get('Cache-Control')]).toEqual([
      status,
      code,
      'no-store',
    ]);
    expect(refused.headers.get('Content-Type')).toContain('application/problem+json');
    expect(JSON.parse(refused.text)).toMatchObject({
      status,
      code,
      detail: expect.any(String),
      error: { code },
    });
    expect(runs).not.toHaveBeenCalled();
  });

  test('a browser navigation gets its refusal as a page', async () => {
    const { submit } = await guardedApp({ store: newStore() });
    const refused = await submit('old', {}, { headers: { Accept: 'text/html,application/xhtml+xml' } });
    expect([refused.status, refused.headers.get('Content-Type')]).toEqual([410, 'text/html; charset=utf-8']);
    expect(refused.text).toContain('<h1>The token is no longer valid</h1>');
  });

  test('an invalid token is refused with an intact time of at most resultTtlMs', async () => {
    const { submit } = await guardedApp({ store: newStore(), resultTtlMs: 30 });
    await expect.poll(async () => (await submit('old')).headers.get('Idempotency-Intact-Ms')).toBe('30');
  });

  test('each answer carries the token for the next submit', async () => {
    const { token, submit, runs } = await guardedApp({ store: newStore() });
    let key = await token();
    for (let i = 0; i < 3; i++) key = (await submit(key)).headers.get('Idempotency-Next-Key');
    expect(new Set(runs.mock.calls.map(([req]: any) => submissionOf(req).id)).size).toBe(3);
    expect((await submit(key, {}, { headers: { 'X-User': 'bo' } })).mark).toBe('token-invalid');
  });

  test("another subject's token is invalid, gives nothing away, and still works for its owner", async () => {
    const { token, submit, lookUp } = await guardedApp({ store: newStore() });
    const key = await token();
    const bo = { 'X-User': 'bo' };
    const tries = async () =>
      [await submit(key, undefined, { headers: bo }), await lookUp(key, bo)].map(({ status, text }) => [
        status,
        text,
      ]);
    const before = await tries();
    expect(before.map(([status]) => status)).toEqual([410, 410]);
    expect((await submit(key)).mark).toBe('executed');
    expect(await tries()).toEqual(before);
    expect(await submit(key, undefined, { headers: { 'X-User': '' } })).toMatchObject({
      status: 401,
      mark: 'subject-missing',
    });
  });

  test("the guard's headers are exposed beside the app's", async () => {
    const handler = (req, res) => receipt(req, res.set('Access-Control-Expose-Headers', 'X-Order'));
    const { token, submit } = await guardedApp({ store: newStore(), handler });
    const key = await token();
    for (const { headers } of [await submit(key), await submit(key)]) {
      expect(headers.get('Access-Control-Expose-Headers')).toBe(
        'X-Order,Idempotency-Status,Idempotent-Replayed,Idempotency-Original-Status,Idempotency-Next-Key,Idempotency-Intact-Ms,Retry-After',
      );
    }
  });

  test('a form carries its token in a hidden field', async () => {
    const { app, guard, send, submit, runs } = await guardedApp({
      store: newStore(),
      before: [express.urlencoded()],
    });
    app.get('/form', async (req, res) => res.send(await guard.issue(req)));
    const key = (await send('/form')).text;
    const post = (header?) => submit(header, new URLSearchParams({ amount: '10', _idempotencyKey: key }));
    expect([(await post()).mark, (await post(key)).mark, (await post('other')).mark]).toEqual([
      'executed',
      'replayed',
      'token-malformed',
    ]);
    expect((await submit(key, new URLSearchParams({ amount: '10' }))).mark).toBe('replayed');
    expect((await send('/form', { headers: { 'X-User': '' } })).status).toBe(401);
    expect(runs).toHaveBeenCalledOnce();
  });

  test("callers' own keys never collide across subjects, whatever characters they hold", async () => {
    const { submit, runs } = await guardedApp({ store: newStore(), route: { key: 'client' } });
    const pairs = [
      ['a:b', 'c'],
      ['a', 'b:c'],
      ['{}', '}'],
      ['{', '}}'],
      ['a","b', 'c'],
      ['a', '"b\\",\\"c"'],
      ['__proto__', 'c'],
    ];
    for (const mark of ['executed', 'replayed']) {
      for (const [user, key] of pairs)
        expect((await submit(key, {}, { headers: { 'X-User': user } })).mark).toBe(mark);
    }
    expect(runs).toHaveBeenCalledTimes(pairs.length);
  });

  test('a business id needs no header, and is scoped by subject and route', async () => {
    const route = { key: (req) => req.body.id };
    const { app, guard, submit, runs } = await guardedApp({ store: newStore(), route });
    app.post('/ship', express.json(), guard.protect(route, runs));
    const mark = async (id, init?) => (await submit(undefined, { id }, init)).mark;
    expect([await mark('订单 1'), await mark('订单 1'), await mark(0)]).toEqual([
      'executed',
      'replayed',
      'executed',
    ]);
    expect(await mark(0, { path: '/ship' })).toBe('executed');
    expect(await mark(0, { headers: { 'X-User': 'bo' } })).toBe('executed');
    expect([await mark(undefined), await mark({ a: 1 })]).toEqual(['token-missing', 'token-missing']);
  });

  test("Stripe's client retries a lost answer into one run, and sees a reused key as an error", async () => {
    const { app, guard, port } = await guardedApp({
      store: newStore(),
      subject: (req) => req.get('Authorization'),
    });
    const charge = vi.fn((req, res) => res.json({ id: 'ch_1', amount: Number(req.body.amount) }));
    app.post('/v1/charges', express.urlencoded(), guard.protect({ key: 'client' }, charge));
    const proxy = await startProxy(port);
    onTestFinished(proxy.stop);
    const stripe = new Stripe('sk_test_local', {
      host: '127.0.0.1',
      port: proxy.port,
      protocol: 'http',
      telemetry: false,
      maxNetworkRetries: 2,
    });

    const lost = proxy.loseReplyTo();
    const paid = await stripe.charges.create({ amount: 10 }, { idempotencyKey: 'order-1' });
    await lost;
    expect([paid.amount, paid.lastResponse.headers['idempotent-replayed']]).toEqual([10, 'true']);
    await expect(stripe.charges.create({ amount: 20 }, { idempotencyKey: 'order-1' })).rejects.toMatchObject({
      statusCode: 422,
      code: 'token-reused',
    });
    expect(charge).toHaveBeenCalledOnce();
  });

  test('a guard applied twice is an error that names the fix', async () => {
    const { app, guard, token, submit, runs } = await guardedApp({ store: newStore() });
    app.post('/nested', express.json(), guard.protect(guard.protect(runs)));
    app.post(
      '/chained',
      express.json(),
      guard.protect((req, res, next) => next()),
      guard.protect(runs),
    );
    for (const path of ['/nested', '/chained']) {
      const answer = await submit(await token(), {}, { path });
      expect([answer.status, answer.text]).toEqual([500, expect.stringContaining('Wrap only the handler')]);
    }
    expect(runs).not.toHaveBeenCalled();
  });
});
