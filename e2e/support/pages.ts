import { AxeBuilder } from '@axe-core/playwright';
import { expect, type BrowserContext, type Page } from '@playwright/test';

export async function signIn(context: BrowserContext, shopper: string) {
  const answer = await context.request.post('/sign-in', { form: { shopper }, maxRedirects: 0 });
  expect(answer.status()).toBe(303);
}

/** A page with a checkout: the shop's, or the workbench's. */
export function checkoutOn(page: Page) {
  const status = page.locator('[data-status]:not(button)');
  return {
    page,
    status,
    button: page.getByRole('button', { name: /^(Pay|Paying…|Check again)$/ }),
    quantity: page.getByLabel('Quantity'),
    shows: (expected: string) => expect(status).toHaveAttribute('data-status', expected),
    showsPaid: async (dollars: number) => {
      await expect(status).toHaveAttribute('data-status', 'succeeded');
      await expect(status).toContainText(`Paid $${dollars}.00`);
    },
    /** Starts noting each status that reaches the page, however briefly. */
    async watchStatuses() {
      const seen = await status.evaluateHandle((element: HTMLElement) => {
        const statuses: string[] = [];
        new MutationObserver(() => statuses.push(element.dataset.status!)).observe(element, {
          attributeFilter: ['data-status'],
        });
        return statuses;
      });
      return () => seen.jsonValue();
    },
  };
}

export async function openCheckout(page: Page, url = '/') {
  await page.goto(url);
  const checkout = checkoutOn(page);
  await expect(checkout.button).toBeVisible();
  return checkout;
}

/** The options are those of `Settings` in workbench/page/settings.ts. */
export async function openWorkbench(page: Page, settings: Record<string, string> = {}, origin = '') {
  const checkout = await openCheckout(
    page,
    `${origin}/workbench/?${new URLSearchParams(settings).toString()}`,
  );
  await expect(page.locator('[data-hydrated]')).toBeAttached();
  return checkout;
}

/** A click that does not wait for a button that looks disabled, as a person's does not. */
export const IMPATIENT = { force: true };

export async function expectAccessible(page: Page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.map(({ id, nodes }) => ({ id, nodes: nodes.map(({ html }) => html) }))).toEqual([]);
}
