import { expectAccessible, openCheckout, signIn } from './support/pages.js';
import { expect, test } from './support/test.js';

test('by keyboard alone, focus stays on the button and each state is announced', async ({
  page,
  bank,
  expectBooks,
}) => {
  const checkout = await openCheckout(page);
  const announcement = page.getByRole('status');
  await expectAccessible(page);
  await expect(async () => {
    await page.keyboard.press('Tab');
    await expect(checkout.button).toBeFocused({ timeout: 20 });
  }).toPass({ intervals: [0] });

  const expectState = async (status: string, words: string) => {
    await checkout.shows(status);
    await expect(announcement).toContainText(words);
    await expect(checkout.button).toBeFocused();
    await expect(checkout.button).toBeEnabled({ enabled: status !== 'pending' });
    await expect(page.locator('.busy-overlay')).toBeVisible({ visible: status === 'pending' });
    await expectAccessible(page);
  };

  bank.refusals.push('declined');
  await page.keyboard.press('Enter');
  await expectState('failed', 'declined');

  const held = bank.hold();
  await page.keyboard.press('Space');
  await held.charged;
  await expectState('pending', 'Waiting for the payment provider');

  bank.silent = true;
  held.release();
  await expectState('unknown', 'could not confirm');

  bank.silent = false;
  await page.keyboard.press('Enter');
  await expectState('succeeded', 'Paid $10.00');
  await expectBooks({ runs: 2, paid: [10] });

  await checkout.quantity.fill('2');
  await checkout.button.press('Enter');
  await expectState('failed', 'Paid $10.00');
});

test('axe finds nothing on the pages that the server renders', async ({ page, bank }) => {
  const check = async (heading: string) => {
    await expect(page.getByRole('heading', { level: 1 })).toContainText(heading);
    await expectAccessible(page);
  };
  const pay = () => page.getByRole('button', { name: 'Pay' }).click();

  await page.goto('/plain');
  await check('Checkout without JavaScript');
  await page.getByLabel('Quantity').fill('0');
  await pay();
  await check('That did not work');
  await page.goto('/plain');
  bank.silent = true;
  await pay();
  await check('We could not confirm');
  bank.silent = false;
  await page.reload();
  await check('Thank you');
  await page.goto('/payments');
  await check('Your payments');
  await page.goto('/');
  await check('Checkout');
  await page.getByRole('button', { name: 'Sign out' }).click();
  await check('Sign in');
});

test("axe finds nothing on the guard's own refusal page", async ({ page }) => {
  await page.goto('/plain');
  await page
    .locator('[name=_idempotencyKey]')
    .evaluate((field: HTMLInputElement) => (field.value = 'never-issued'));
  await page.getByRole('button', { name: 'Pay' }).click();
  await expect(page.getByRole('heading', { name: 'no longer valid' })).toBeVisible();
  await expectAccessible(page);
});

test("a shopper's name stays text", async ({ page, context }) => {
  const name = `<img src=x> 李 O'Neil "; --`;
  await signIn(context, name);
  for (const path of ['/', '/plain']) {
    await page.goto(path);
    await expect(page.getByRole('banner')).toContainText(name);
  }
});
