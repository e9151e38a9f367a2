import { chromium, type Browser, type Page } from '@playwright/test';
import { programPath } from '../../../../scripts/programs.js';
import type { Bench } from './measure.js';
import { bundleForBrowser } from './stage.js';

export async function startChromium(bench: Bench): Promise<Browser> {
  const browser = await chromium.launch({ executablePath: programPath('chromium') });
  bench.own({ stop: () => browser.close() });
  return browser;
}

/** An HTML page that runs a file of src/browser. */
export const pageOf = async (file: string): Promise<string> =>
  `<!doctype html><link rel="icon" href="data:,"><main></main><script type="module">${await bundleForBrowser(file)}</script>`;

/** Opens a loopback page in a context of its own, so with its own process and storage. */
export async function openPage(browser: Browser, port: number, contender: string): Promise<Page> {
  const page = await browser.newPage();
  page.on('pageerror', (error) => console.error(error));
  await page.goto(`http://127.0.0.1:${port}/?contender=${encodeURIComponent(contender)}`);
  return page;
}
