import express from 'express';
import multer from 'multer';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, expect, test } from 'vitest';
import { guardedApp, onEachStore } from '../test/guarded-app.js';

const uploads = mkdtempSync(join(tmpdir(), 'submit-once-uploads-'));
afterAll(() => rmSync(uploads, { recursive: true }));
const ok = (req, res) => res.sendStatus(201);

function formWith(...files: [field: string, content: string][]) {
  const form = new FormData();
  form.set('title', 'scan');
  for (const [field, content] of files) form.append(field, new File([content], 'scan.pdf'));
  return form;
}

onEachStore((newStore) => {
  test('a token is refused for another body, query, route or method', async () => {
    const { app, guard, token, submit, runs } = await guardedApp({ store: newStore() });
    app.post('/refund', express.json(), guard.protect(runs));
    app.put('/pay', express.json(), guard.protect(runs));
    const key = await token();
    await submit(key, { items: [1, 2] });
    const others = [
      await submit(key, { items: [2, 1] }),
      await submit(key, { items: [1, 2] }, { path: '/pay?gift=1' }),
      await submit(key, { items: [1, 2] }, { path: '/refund' }),
      await submit(key, { items: [1, 2] }, { method: 'PUT' }),
    ];
    expect(others.map(({ status, mark }) => `${status} ${mark}`)).toEqual(Array(4).fill('422 token-reused'));
    expect(runs).toHaveBeenCalledOnce();
  });

  test('order, spacing, escapes and compression do not make another request', async () => {
    const { token, submit } = await guardedApp({ store: newStore() });
    const key = await token();
    await submit(key, '{"a":"é","b":{"c":1,"d":10}}', { path: '/pay?x=1&y=2' });
    const varied = '\ufeff{ "b": {"d": 1e1, "c": 1.0},\r\n "a": "\\u00e9" }';
    const path = '/pay?y=2&x=1';
    expect((await submit(`"${key}"`, varied, { path })).mark).toBe('replayed');
    expect(
      (await submit(key, gzipSync(varied), { path, headers: { 'Content-Encoding': 'gzip' } })).mark,
    ).toBe('replayed');
  });

  test.for([
    [
      '10,000 levels',
      '['.repeat(10_000) + '1' + ']'.repeat(10_000),
      '['.repeat(10_000) + '2' + ']'.repeat(10_000),
    ],
    ['__proto__', '{"__proto__":{"a":1}}', '{"__proto__":{"a":2}}'],
    ['toJSON', '{"toJSON":"x","a":1}', '{"toJSON":"x","a":2}'],
    ['half a surrogate pair', '["\\ud800"]', '["\\ud801"]'],
  ])('a body with %s is told from one that differs inside', async ([, body, other]) => {
    const { token, submit } = await guardedApp({ store: newStore(), handler: ok });
    const key = await token();
    const marks = [await submit(key, body), await submit(key, body), await submit(key, other)].map(
      ({ mark }) => mark,
    );
    expect(marks).toEqual(['executed', 'replayed', 'token-reused']);
  });

  test('raw bytes are compared as they are', async () => {
    const { token, submit } = await guardedApp({
      store: newStore(),
      handler: ok,
      before: [express.raw({ type: '*/*' })],
    });
    const key = await token();
    const marks: unknown[] = [];
    for (const byte of [0xff, 0xff, 0xfe]) marks.push((await submit(key, Buffer.from([byte]))).mark);
    expect(marks).toEqual(['executed', 'replayed', 'token-reused']);
  });

  test.for([
    ['one file in memory', () => multer().single('a')],
    ['one file on disk', () => multer({ dest: uploads }).single('a')],
    ['a list', () => multer().array('a')],
    ['named fields', () => multer({ dest: uploads }).fields([{ name: 'a' }])],
  ] as const)('an upload (%s) is compared by its content', async ([, parser]) => {
    const { token, submit } = await guardedApp({ store: newStore(), handler: ok, before: [parser()] });
    const key = await token();
    const marks: unknown[] = [];
    for (const content of ['one', 'one', 'two'])
      marks.push((await submit(key, formWith(['a', content]))).mark);
    expect(marks).toEqual(['executed', 'replayed', 'token-reused']);
  });

  test("the order of upload fields does not matter, but that of one field's files does", async () => {
    const { token, submit } = await guardedApp({ store: newStore(), handler: ok, before: [multer().any()] });
    const key = await token();
    await submit(key, formWith(['a', '1'], ['a', '2'], ['b', '3']));
    expect((await submit(key, formWith(['b', '3'], ['a', '1'], ['a', '2']))).mark).toBe('replayed');
    expect((await submit(key, formWith(['a', '2'], ['a', '1'], ['b', '3']))).mark).toBe('token-reused');
  });

  test('an upload that the guard cannot read is an error that names the fix', async () => {
    const storage = {
      _handleFile: (req, file, done) => file.stream.resume().on('end', done),
      _removeFile() {},
    };
    const { token, submit, runs } = await guardedApp({
      store: newStore(),
      before: [multer({ storage }).single('a')],
    });
    expect((await submit(await token(), formWith(['a', '1']))).text).toContain('{ fingerprint }');
    expect(runs).not.toHaveBeenCalled();
  });

  test('fingerprint says which part of the body matters', async () => {
    const { token, submit } = await guardedApp({
      store: newStore(),
      route: { fingerprint: async (req) => req.body.amount },
    });
    const key = await token();
    await submit(key, { amount: 10, sentAt: 1 });
    expect((await submit(key, { amount: 10, sentAt: 2 })).mark).toBe('replayed');
    expect((await submit(key, { amount: 20, sentAt: 1 })).mark).toBe('token-reused');
  });

  test.for([
    ['the guard is ahead of the parser', [], 'application/json'],
    ['no parser takes its type', [express.json()], 'text/plain'],
    [
      'it was read, but not into req.body',
      [(req, res, next) => req.resume().on('end', next)],
      'application/json',
    ],
  ] as const)('a body is refused when %s', async ([, before, type]) => {
    const { token, submit, lookUp, runs } = await guardedApp({ store: newStore(), before });
    const key = await token();
    const refused = await submit(key, { amount: 10 }, { headers: { 'Content-Type': type } });
    expect([refused.status, refused.mark]).toEqual([415, 'body-unread']);
    expect(JSON.parse(refused.text).detail).toMatch(/Content-Type.*ahead of the guard/);
    expect((await lookUp(key)).mark).toBe('unspent');
    expect(runs).not.toHaveBeenCalled();
  });
});
