import { chromium } from '@playwright/test';
import express from 'express';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build, defaultClientConditions } from 'vite';
import config from '../../../e2e/playwright.config.js';
import { listen } from '../../../test/support/listen.js';

export const launchChromium = () => chromium.launch(config.use?.launchOptions);

/** Builds a folder's index.html against the kit's source, into a temporary folder. */
export async function buildPage(root: string) {
  const outDir = mkdtempSync(join(tmpdir(), 'submit-once-page-'));
  await build({
    root,
    logLevel: 'error',
    resolve: { conditions: ['submit-once-source', ...defaultClientConditions] },
    build: { outDir, minify: false },
  });
  return { outDir, remove: () => rmSync(outDir, { recursive: true }) };
}

/** Builds a page and serves it on a free loopback port. */
export async function servePage(root: string) {
  const { outDir, remove } = await buildPage(root);
  const app = express().use(express.static(outDir));
  const { url, stop } = await listen(app);
  return { app, url, stop: () => stop().then(remove) };
}
