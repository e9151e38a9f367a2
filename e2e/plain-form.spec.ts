import type { Page } from '@playwright/test';
import { expect, test } from './support/test.js';

test.use({ javaScriptEnabled: false });
test.beforeEach(({ page }) => page.goto('/plain'));

const pay = (page: Page) => page.getByRole('button', { name: 'Pay' });
const receipt = (page: Page, dollars: number) => page.getByRole('heading', { name: `Paid $${dollars}.00` });

test('a double click, a refresh, and Back and submit all end on one receipt', async ({
  page,
  bank,
  network,
  expectBooks,
}) => {
  const held = bank.hold();
  const { x, y } = (await pay(page).boundingBox())!;
  await page.mouse.click(x + 20, y + 20);
  await held.charged;
  await page.mouse.click(x + 20, y + 20);
  await expect.poll(() => network.payments.length).toBe(2);
  held.release();
  await expect(receipt(page, 10)).toBeVisible();
  const receiptUrl = `/receipts/${bank.charges[0].id}`;
  await expect(page).toHaveURL(receiptUrl);

  await page.reload();
  await expect(receipt(page, 10)).toBeVisible();

  await page.goBack();
  await pay(page).click();
  await expect(page).toHaveURL(receiptUrl);
  await expectBooks({ runs: 1, paid: [10] });
  expect(network.payments.map(({ mark }) => mark)).toEqual(['executed', 'replayed', 'replayed']);
});

test('an invalid form goes through after Back and a correction', async ({ page, expectBooks }) => {
  await page.getByLabel('Quantity').fill('0');
  await pay(page).click();
  await expect(page.getByText('Choose a quantity from 1 to 20')).toBeVisible();
  await page.goBack();
  await page.getByLabel('Quantity').fill('2');
  await pay(page).click();
  await expect(receipt(page, 20)).toBeVisible();
  await expectBooks({ runs: 2, paid: [20] });
});

test('a declined card leads back to a form that works', async ({ page, bank, expectBooks }) => {
  bank.refusals.push('declined');
  await pay(page).click();
  await page.getByRole('link', { name: 'Return to the form' }).click();
  await pay(page).click();
  await expect(receipt(page, 10)).toBeVisible();
  await expectBooks({ runs: 2, paid: [10] });
});

test('an unconfirmed payment is settled by sending the form again', async ({ page, bank, expectBooks }) => {
  bank.silent = true;
  await pay(page).click();
  await expect(page.getByText('It may have gone through')).toBeVisible();
  bank.silent = false;
  await page.reload();
  await expect(receipt(page, 10)).toBeVisible();
  await expectBooks({ runs: 1, paid: [10] });
});

test('Back, an edit and submit after paying gets a readable refusal', async ({ page, expectBooks }) => {
  await pay(page).click();
  await expect(receipt(page, 10)).toBeVisible();
  await page.goBack();
  await page.getByLabel('Quantity').fill('2');
  await pay(page).click();
  await expect(page.getByRole('heading', { name: 'Already submitted' })).toBeVisible();
  await expectBooks({ runs: 1, paid: [10] });
});
