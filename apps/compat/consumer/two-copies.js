// An app that holds both builds, as when one dependency imports the kit and another requires it.
import axios from 'axios';
import express from 'express';
import { once } from 'node:events';
import { createRequire } from 'node:module';

async function copy(load) {
  const entries = ['', '/axios', '/express', '/lock', '/server'];
  return Object.assign({}, ...(await Promise.all(entries.map((entry) => load(`submit-once${entry}`)))));
}

/** Whatever `one` makes, `other` uses. */
async function pay(one, other) {
  let runs = 0;
  const locks = one.memoryLocks();
  const guard = other.createGuard({ store: one.memoryStore(), subject: () => 'ada' });
  const handler = one.lock(locks, { name: 'cart' }, async (req, res) => {
    if (one.submissionOf(req).id) runs += 1;
    res.status(201).json({ nested: await locks.withLock({ name: 'cart', waitMs: 0 }, () => 'entered') });
  });
  const app = express().use(express.json()).use('/tokens', guard.tokens());
  const server = app.post('/payments', guard.protect(handler)).listen(0, '127.0.0.1');
  await once(server, 'listening');

  const api = axios.create({ baseURL: `http://127.0.0.1:${server.address().port}`, proxy: false });
  const client = one.dedupe(api, { tokenUrl: '/tokens', subject: () => 'ada' });
  const sameClient = other.dedupe(api) === client;
  const [first, repeat] = await Promise.all(
    [1, 2].map(() => api.post('/payments', {}).catch((error) => error)),
  );
  server.close();
  return {
    sameClient,
    repeat: other.isSubmitOnceError(repeat) && other.isDuplicate(repeat) && repeat.code,
    answer: [first.status, first.data],
    runs,
  };
}

const esm = await copy((name) => import(name));
const cjs = await copy(createRequire(import.meta.url));
if (esm.dedupe === cjs.dedupe) throw new Error('import and require gave the same copy.');
console.log(JSON.stringify([await pay(esm, cjs), await pay(cjs, esm)]));
