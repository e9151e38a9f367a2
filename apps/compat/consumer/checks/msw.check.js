import assert from 'node:assert/strict';
import { test } from 'node:test';
import { load, loadDefault } from './setting.js';

const axios = await loadDefault('axios');
const { http, HttpResponse } = await load('msw');
const { setupServer } = await load('msw/node');
const { dedupe } = await load('submit-once/axios');
const { mockGuard } = await load('submit-once/msw');

const ORIGIN = 'http://shop.invalid';

await test('the mock guard loses an answer, and the client finds it', async (t) => {
  const guard = mockGuard();
  let charges = 0;
  const pay = guard.protect(() => HttpResponse.json({ receipt: ++charges }, { status: 201 }));
  const server = setupServer(...guard.tokens(`${ORIGIN}/tokens`), http.post(`${ORIGIN}/payments`, pay));
  server.listen();
  t.after(() => server.close());

  const api = axios.create({ baseURL: ORIGIN, proxy: false });
  const client = dedupe(api, { tokenUrl: '/tokens', subject: () => 'ada' });
  t.after(() => client.eject());
  guard.loseAnswer();
  const { status, data, headers } = await api.post('/payments', { amount: 10 });
  assert.deepEqual(
    [status, data, headers['idempotency-status'], charges],
    [201, { receipt: 1 }, 'replayed', 1],
  );
});
