import { expect, test } from '@playwright/test';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { servePage } from '../apps/examples/test/browser.js';

test('under a service worker, the hook finds a lost answer and the resolver runs once', async ({ page }) => {
  const site = await servePage(join(import.meta.dirname, 'msw'));
  const script = createRequire(import.meta.url).resolve('msw/mockServiceWorker.js');
  site.app.get('/mockServiceWorker.js', (req, res) => res.sendFile(script, { dotfiles: 'allow' }));
  try {
    await page.goto(site.url);
    const pay = page.getByRole('button', { name: 'Pay' });
    await pay.waitFor();
    await page.evaluate('guard.loseAnswer()');

    const lost = page.waitForEvent('requestfailed', (request) => request.url().endsWith('/payment'));
    const lookUp = page.waitForResponse((answer) => 'idempotency-original-status' in answer.headers());
    await pay.dblclick();
    await lost;
    expect((await lookUp).fromServiceWorker()).toBe(true);
    await expect(page.getByRole('status')).toContainText('Paid $10');
    expect(await page.evaluate('charges')).toEqual([10]);
  } finally {
    await site.stop();
  }
});
