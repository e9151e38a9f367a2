import { JSDOM } from 'jsdom';
import assert from 'node:assert/strict';
import { after, beforeEach, test } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { eventually, load, loadDefault } from './setting.js';
import { startShop } from './shop.js';

const stops = [];
const { url, charges } = await startShop({ after: (stop) => stops.push(stop) });
beforeEach(() => void charges.splice(0));
after(async () => {
  for (const stop of stops) await stop();
});

// axios and React look for a browser when they load, so the globals come first.
const dom = new JSDOM('', { url });
for (const name of ['window', 'document', 'navigator', 'localStorage', 'FormData', 'XMLHttpRequest']) {
  Object.defineProperty(globalThis, name, { get: () => dom.window[name], configurable: true });
}
const axios = await loadDefault('axios');
const { createElement: h, StrictMode } = await load('react');
const { createRoot } = await load('react-dom/client');
const { dedupe } = await load('submit-once/axios');
const { useSubmit } = await load('submit-once/react');

/** Opens a checkout page, as a new tab would: with its own client, and the origin's localStorage. */
async function openPage(t, path) {
  const api = axios.create({ baseURL: url, adapter: 'xhr' });
  const client = dedupe(api, { tokenUrl: '/tokens', subject: () => 'ada' });

  function Checkout() {
    const pay = useSubmit((form, config) => api.post(path, Object.fromEntries(form), config), {
      client,
      intent: `pay:${t.name}`,
    });
    return h(
      'form',
      pay.formProps,
      h('input', { name: 'amount', defaultValue: '10' }),
      h('button', pay.buttonProps, 'Pay'),
      h('output', null, pay.error?.message ?? pay.data?.data.receipt),
    );
  }

  const page = document.body.appendChild(document.createElement('div'));
  const root = createRoot(page);
  root.render(h(StrictMode, null, h(Checkout)));
  t.after(() => root.unmount());
  await eventually(() => page.querySelector('button'));
  const button = page.querySelector('button');
  return {
    button,
    async outcome() {
      // A click shows on the page only after React's next render; until then it shows the earlier outcome.
      await nextTurn();
      await eventually(() => !['idle', 'pending'].includes(button.dataset.status));
      return [button.dataset.status, page.querySelector('output').textContent];
    },
  };
}

void test('a double click charges once, and a second tab gets the receipt', async (t) => {
  const page = await openPage(t, '/payments');
  page.button.click();
  page.button.click();
  assert.deepEqual(await page.outcome(), ['succeeded', '1']);

  const secondTab = await openPage(t, '/payments');
  secondTab.button.click();
  assert.deepEqual(await secondTab.outcome(), ['succeeded', '1']);
  assert.deepEqual(
    charges.map((charge) => charge.amount),
    ['10'],
  );
});

void test('a lost answer is looked up, and shown as a success', async (t) => {
  const page = await openPage(t, '/payments?cut');
  page.button.click();
  assert.deepEqual(await page.outcome(), ['succeeded', '1']);
  assert.equal(charges.length, 1);
});
