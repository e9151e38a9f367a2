import { memoryStore } from 'submit-once/server';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { listen } from '../../../../test/support/listen.js';
import { launchChromium } from '../../test/browser.js';
import { createApp } from './app.js';

const browser = await launchChromium();
afterAll(() => browser.close());

async function openForm() {
  const tickets = new Map();
  const { url, stop } = await listen(createApp(memoryStore(), 'secret', tickets));
  onTestFinished(stop);
  const page = await browser.newPage({ javaScriptEnabled: false });
  await page.goto(`${url}/tickets/new`);
  async function send(title, file = 'one') {
    await page.getByLabel('Title').fill(title);
    const attachment = { name: 'log.txt', mimeType: 'text/plain', buffer: Buffer.from(file) };
    await page.getByLabel('Attachment').setInputFiles(attachment);
    await Promise.all([page.waitForEvent('load'), page.getByText('Send').click()]);
    return page.locator('body').innerText();
  }
  return { url, page, send, titles: () => [...tickets.values()].map(({ title }) => title) };
}

test('Back and Send again leads to the same ticket, and a new visit to a new one', async () => {
  const { url, page, send, titles } = await openForm();
  expect(await send('Help')).toBe('We have your ticket.');
  const receipt = page.url();
  await page.goBack();
  await send('Help');
  expect([page.url(), titles()]).toEqual([receipt, ['Help']]);

  await page.goto(`${url}/tickets/new`);
  await send('More help');
  expect(titles()).toEqual(['Help', 'More help']);
});

test('a form that failed validation goes through once it is corrected', async () => {
  const { send, titles } = await openForm();
  expect(await send(' ')).toContain('Enter a title.');
  await send('Help');
  expect(titles()).toEqual(['Help']);
});

test('another file of the same name and size under a spent token gets a readable refusal', async () => {
  const { page, send, titles } = await openForm();
  await send('Help', 'one');
  await page.goBack();
  expect(await send('Help', 'two')).toContain('Already submitted with other details');
  expect(titles()).toEqual(['Help']);
});
