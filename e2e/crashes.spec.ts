import { openCheckout, openWorkbench } from './support/pages.js';
import { expect, test } from './support/test.js';

test('a server killed in mid-charge ends in one charge and a receipt, through recover', async ({
  page,
  bank,
  shop,
  expectBooks,
}) => {
  const held = bank.hold();
  const checkout = await openCheckout(page);
  await checkout.button.click();
  await held.charged;
  await shop.crash();
  await checkout.showsPaid(10);
  await expectBooks({ runs: 1, paid: [10] });
});

test('a server killed in mid-charge, with no recover, stays unknown and never runs again', async ({
  page,
  bank,
  shop,
  network,
}) => {
  const held = bank.hold();
  const checkout = await openWorkbench(page, { intent: 'pay:1' });
  await checkout.button.click();
  await held.charged;
  await shop.crash();
  await checkout.shows('unknown');

  const statuses = await checkout.watchStatuses();
  await checkout.button.click();
  await expect.poll(statuses).toEqual(['pending', 'unknown']);
  expect(network.payments.at(-1)!.mark).toBe('outcome-unknown');
  await page.reload();
  await checkout.shows('unknown');
  expect({ runs: bank.runs, charges: bank.charges.length }).toEqual({ runs: 1, charges: 1 });
});

test('a Redis restart while the page sat idle goes unnoticed', async ({
  page,
  redis,
  network,
  expectBooks,
}) => {
  const prefetched = page.waitForResponse(/\/api\/tokens/);
  const checkout = await openCheckout(page);
  const { tokens } = await (await prefetched).json();
  await redis.restart();
  // The page sits idle until the shop has been back on Redis for longer than a request takes.
  const intactMs = async () => {
    const answer = await page.request.get('/api/tokens', { headers: { 'Idempotency-Key': tokens[0] } });
    return Number(answer.headers()['idempotency-intact-ms'] ?? 0);
  };
  await expect.poll(intactMs).toBeGreaterThan(3000);

  const statuses = await checkout.watchStatuses();
  await checkout.button.click();
  await checkout.showsPaid(10);
  await expectBooks({ runs: 1, paid: [10] });
  expect(await statuses()).toEqual(['pending', 'succeeded']);
  expect(network.payments.map(({ mark }) => mark)).toEqual(['token-invalid', 'executed']);
});

test('the token is in Redis before the submit, and gone after it', async ({ page, redis, network }) => {
  await redis.admin.flushall();
  const prefetched = page.waitForResponse(/\/api\/tokens/);
  const checkout = await openCheckout(page);
  await prefetched;
  const before = await redis.admin.keys('*');
  await checkout.button.click();
  await checkout.showsPaid(10);
  const after = await redis.admin.keys('*');
  expect(before.filter((key) => !after.includes(key))).toHaveLength(1);
  expect(network.payments).toHaveLength(1);
});

test.describe('when the provider charges and then goes silent', () => {
  test.beforeEach(async ({ page, bank }) => {
    bank.silent = true;
    const checkout = await openCheckout(page);
    await checkout.button.click();
    await checkout.shows('unknown');
    bank.silent = false;
  });

  test('"Check again" finds the receipt', async ({ page, expectBooks }) => {
    await page.getByRole('button', { name: 'Check again' }).click();
    await expect(page.getByRole('status')).toContainText('Paid $10.00');
    await expectBooks({ runs: 1, paid: [10] });
  });

  test('the plain form, with a token of its own, cannot pay the same cart', async ({ page, bank }) => {
    await page.goto('/plain');
    await page.getByRole('button', { name: 'Pay' }).click();
    await expect(page.getByText('is being paid, from another page')).toBeVisible();
    expect(bank.charges).toHaveLength(1);
  });

  test('only an explicit "Start over" runs a second payment', async ({ page, bank }) => {
    await Promise.all([page.waitForEvent('load'), page.getByRole('button', { name: 'Start over' }).click()]);
    const pay = page.getByRole('button', { name: 'Pay', exact: true });
    expect(await page.evaluate(() => localStorage.length)).toBe(0);
    expect(bank.runs).toBe(1);
    await pay.click();
    await expect(page.getByRole('status')).toContainText('Paid $10.00');
    expect(bank.runs).toBe(2);
  });
});
