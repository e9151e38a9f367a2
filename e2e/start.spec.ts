import { expect, test as base } from '@playwright/test';
import { readdirSync } from 'node:fs';
import { spawnDemo, startDemo } from './support/demo.js';
import { checkoutOn } from './support/pages.js';
import { provideThenStop } from './support/test.js';

const test = base.extend<{ demo: Awaited<ReturnType<typeof startDemo>> }>({
  // oxlint-disable-next-line no-empty-pattern
  demo: ({}, provide) => provideThenStop(startDemo(), provide),
});

test('with no Redis, the simulated cards show a decline, then unknown, then one payment', async ({
  page,
  demo,
}) => {
  expect(demo.output()).toMatch(/Store +memory/);
  await page.goto(demo.url);
  await page.getByRole('button', { name: 'Sign in' }).click();
  const checkout = checkoutOn(page);

  await page.getByLabel('is declined').check();
  await checkout.button.click();
  await checkout.shows('failed');

  await page.getByLabel('goes silent').check();
  await checkout.button.click();
  await checkout.shows('unknown');
  await expect(async () => {
    await checkout.button.click();
    await expect(checkout.status).toContainText('Paid $10.00', { timeout: 1000 });
  }).toPass();

  await page.getByRole('link', { name: 'Payments', exact: true }).click();
  await expect(page.getByRole('listitem')).toHaveText([/\$10\.00/]);
});

test('Ctrl-C leaves no process and no data behind', async ({ demo }) => {
  const dataFolders = () => readdirSync(demo.temp).filter((name) => name.startsWith('submit-once'));
  const labRun = await fetch(`${demo.url}/lab/events/reload`);
  expect(labRun.status).toBe(200);
  expect(dataFolders()).toHaveLength(1);
  demo.pressCtrlC();
  expect(await demo.closed).toEqual([0, null]);
  expect(dataFolders()).toEqual([]);
});

test('a port that is taken, or is no port, gets an error that names PORT', async ({ demo }) => {
  for (const PORT of [new URL(demo.url).port, 'eighty']) {
    const second = spawnDemo({ PORT });
    expect(await second.closed).toEqual([1, null]);
    expect(second.output()).toContain('PORT');
    await second.stop();
  }
});
