import { spawn } from 'node:child_process';
import { preview } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../../../test/support/ports.js';
import { adopt, kill } from '../../../../test/support/processes.js';
import { startRedis } from '../../../../test/support/redis-server.js';
import { until } from '../../../../test/support/until.js';
import { buildPage, launchChromium } from '../../test/browser.js';

const root = import.meta.dirname;

async function startShop() {
  const [redis, port, { outDir, remove }] = await Promise.all([startRedis(), freePort(), buildPage(root)]);
  const api = adopt(
    spawn(process.execPath, ['--import=tsx', '--conditions=submit-once-source', 'server/main.ts'], {
      cwd: root,
      env: { ...process.env, PORT: String(port), REDIS_URL: redis.url },
    }),
  );
  let log = '';
  api.stdout!.on('data', (text) => (log += text));
  const pages = await preview({
    root,
    build: { outDir },
    preview: { host: '127.0.0.1', port: 0, proxy: { '/api': `http://127.0.0.1:${port}` } },
  });
  onTestFinished(() => Promise.all([kill(api), pages.close(), redis.stop()]).then(remove));
  await until(() => log.includes('API on port'));
  return { url: pages.resolvedUrls!.local[0]!, charges: () => log.match(/(?<=Charged )\w+ \$\d+/g) };
}

test('each user pays once, through a double click, a reload and a change of user', async () => {
  const [shop, browser] = await Promise.all([startShop(), launchChromium()]);
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const button = (name) => page.getByRole('button', { name });
  const status = () => page.getByRole('status').textContent();
  async function logIn(user, password = `${user}-password`) {
    await page.getByLabel('User').fill(user);
    await page.getByLabel('Password').fill(password);
    await button('Log in').click();
  }

  await page.goto(shop.url);
  await logIn('ada', 'guess');
  await expect.poll(() => page.getByRole('alert').textContent()).toBe('Wrong user or password.');
  await logIn('ada');
  await page.getByLabel('Dollars').fill('ten');
  await button('Pay').click();
  await expect.poll(status).toBe('Enter a whole number of dollars.');
  await page.getByLabel('Dollars').fill('10');
  await button('Pay').dblclick();
  await expect.poll(status).toMatch(/^Paid \$10\. Receipt/);
  const receipt = await status();

  await page.reload();
  await expect.poll(status).toBe(receipt);
  await page.getByLabel('Dollars').fill('20');
  await button('Pay').click();
  await expect.poll(status).toMatch(/^An earlier attempt went through/);

  await button('Log out').click();
  await logIn('bob');
  expect(await status()).toBe('');
  await button('Pay').click();
  await expect.poll(status).toMatch(/^Paid \$10\. Receipt/);
  await button('Log out').click();
  await logIn('ada');
  await expect.poll(status).toBe(receipt);
  expect(shop.charges()).toEqual(['ada $10', 'bob $10']);
}, 120_000);
