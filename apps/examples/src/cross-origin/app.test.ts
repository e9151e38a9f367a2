import { memoryStore } from 'submit-once/server';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { listen } from '../../../../test/support/listen.js';
import { launchChromium, servePage } from '../../test/browser.js';
import { createApp } from './app.js';

const [browser, site] = await Promise.all([launchChromium(), servePage(import.meta.dirname)]);
afterAll(() => Promise.all([browser.close(), site.stop()]));

async function start() {
  const pay = vi.fn((req, res) => res.status(201).json({ paid: true }));
  const api = await listen(createApp({ pageOrigin: site.url, secret: 'secret', store: memoryStore(), pay }));
  onTestFinished(api.stop);
  const page = await browser.newPage({ baseURL: api.url });
  const rotate = async () => (await (await page.request.get('/api/session')).json()).csrfToken;
  return { api, page, pay, rotate };
}

test('a page on another origin pays once, and reads the replay after a reload', async () => {
  const { api, page, pay } = await start();
  async function visitAndPay() {
    await page.goto(site.url);
    return page.evaluate(async (origin) => {
      const axios = await (window as any).connect(origin);
      const { headers } = await axios.post('/api/payments', {}, { submitOnce: { intent: 'pay:1' } });
      return headers['idempotency-status'];
    }, api.url);
  }
  expect([await visitAndPay(), await visitAndPay()]).toEqual(['executed', 'replayed']);
  expect(pay).toHaveBeenCalledOnce();
});

test('a failed CSRF check spends no token, and a rotated CSRF field is still the same request', async () => {
  const { page, pay, rotate } = await start();
  const issued = await page.request.post('/api/tokens', { headers: { 'X-CSRF-Token': await rotate() } });
  const [_idempotencyKey] = (await issued.json()).tokens;
  async function post(_csrf, cents = 1000) {
    const answer = await page.request.post('/payments', { form: { _idempotencyKey, _csrf, cents } });
    return answer.headers()['idempotency-status'] ?? answer.status();
  }
  expect(await post('stale')).toBe(403);
  expect(await post(await rotate())).toBe('executed');
  expect(await post(await rotate())).toBe('replayed');
  expect(await post(await rotate(), 2000)).toBe('token-reused');
  expect(pay).toHaveBeenCalledOnce();
});
