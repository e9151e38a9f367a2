import { expect, test } from 'vitest';
import { guardedApp, onEachStore } from '../test/guarded-app.js';
import { addressOf } from './address.js';

onEachStore((newStore) => {
  test('the endpoint issues up to ten tokens, which no cache may keep', async () => {
    const { send, lookUp } = await guardedApp({ store: newStore() });
    const issued = await send('/tokens?count=10', { method: 'POST' });
    const { tokens, expiresInMs } = JSON.parse(issued.text);
    expect([issued.status, issued.headers.get('Cache-Control'), expiresInMs]).toEqual([
      201,
      'no-store',
      7_200_000,
    ]);
    expect(new Set(tokens).size).toBe(10);
    for (const token of tokens) expect(await lookUp(token)).toMatchObject({ status: 204, mark: 'unspent' });
  });

  test.for(['0', '11', '1.5', 'many', ''])('count=%s is a clear 400', async (count) => {
    const { send } = await guardedApp({ store: newStore() });
    const refused = await send(`/tokens?count=${count}`, { method: 'POST' });
    expect([refused.status, JSON.parse(refused.text).detail]).toEqual([
      400,
      expect.stringContaining('from 1 to 10'),
    ]);
  });

  test('a look-up is never cached, whatever the handler had set', async () => {
    const handler = (req, res) => res.set('Cache-Control', 'max-age=600').json('paid');
    const { token, submit, lookUp } = await guardedApp({ store: newStore(), handler });
    const key = await token();
    await submit(key);
    expect((await submit(key)).headers.get('Cache-Control')).toBe('max-age=600');
    expect((await lookUp(key)).headers.get('Cache-Control')).toBe('no-store');
  });

  test('a flood is cut off for its own subject, and leaves look-ups working', async () => {
    const { token, send, lookUp } = await guardedApp({ store: newStore() });
    const key = await token();
    const answers: any[] = [];
    for (let i = 0; i < 31; i++) {
      const headers = { 'X-Forwarded-For': `192.0.2.${i}` };
      answers.push(
        ...(await Promise.all(
          Array.from({ length: 10 }, () => send('/tokens', { method: 'POST', headers })),
        )),
      );
    }
    expect(answers.filter(({ status }) => status === 201)).toHaveLength(299);
    expect(answers.at(-1)).toMatchObject({ status: 429, mark: 'rate-limited' });
    expect(Number(answers.at(-1).headers.get('Retry-After'))).toBeGreaterThan(1);
    expect((await lookUp(key)).mark).toBe('unspent');
    expect(await token({ 'X-User': 'bo' })).toHaveLength(23);
  });
});

test.for([
  ['192.0.2.1', '192.0.2.1'],
  ['::ffff:192.0.2.1', '192.0.2.1'],
  ['2001:DB8::7', '2001:db8:0:0::/64'],
  ['not:an:address', 'not:an:address'],
])('the address %s counts as %s', ([ip, address]) => {
  expect(addressOf({ ip } as any)).toBe(address);
});
