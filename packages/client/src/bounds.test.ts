import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { webStorage } from '../test/web-storage.js';
import { createCore } from './client.js';

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');

const writeOf = (n, intent?) => ({
  method: 'post',
  path: `https://shop.example/${n % 20_000}`,
  query: '',
  body: { text: `{"n":${n}}`, type: 'application/json', bytes: [] },
  context: '',
  intent,
  repeatable: false,
  isAborted: () => false,
  identity: async () => `identity-${n}`,
});

test('of 100,000 distinct requests none is blocked, and the early ones are let go', async () => {
  const core = createCore({ windowMs: 3_600_000 }, () => undefined);
  const transport = { send: async () => ({ status: 200 }) };
  const samples = [];
  let sent = 0;
  for (let n = 0; n < 100_000; n++) {
    const write = writeOf(n);
    if (n % 1000 === 0) samples.push(new WeakRef(write));
    if ((await core.run(write, transport)).outcome === 'succeeded') sent += 1;
  }
  await new Promise(setImmediate);
  collect();
  expect(sent).toBe(100_000);
  expect(samples.filter((sample) => sample.deref()).length).toBeLessThanOrEqual(6);
});

test('a flood of lost requests leaves storage bounded, and drops no intent', async () => {
  const storage = webStorage();
  let issued = 0;
  const endpoint = {
    fetchTokens: async () => ({ tokens: [`t${issued++}`], expiresInMs: 1e9 }),
    lookUp: async () => ({ status: 204, mark: 'unspent' }),
    unlessAbandoned: (work) => work,
  };
  const core = createCore({ windowMs: 0, storage, subject: () => 'ann' }, () => ({
    url: '/tokens',
    endpoint,
  }));
  async function tokenOf(write, reply = { status: 0 }) {
    let used;
    await core.run(write, {
      send: async (token) => ((used = token), reply),
      tokens: { endpoint, trail: new Map() },
    });
    return used;
  }
  const paid = { status: 201, mark: 'executed' };
  const before = [await tokenOf(writeOf(0, 'in-doubt')), await tokenOf(writeOf(0, 'paid'), paid)];
  for (let n = 0; n < 20_000; n++) await tokenOf(writeOf(n));
  expect(storage.items.size).toBeLessThan(10_000);
  expect([await tokenOf(writeOf(0, 'in-doubt')), await tokenOf(writeOf(0, 'paid'))]).toEqual(before);
});
