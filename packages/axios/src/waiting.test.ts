// @vitest-environment jsdom
import axios from 'axios';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { gate, until } from '../../../test/support/until.js';
import { ADAPTERS, failureOf, fateOf, openShop } from '../test/shop.js';
import { tokenEndpoint } from './token-endpoint.js';

const aborters = {
  signal() {
    const controller = new AbortController();
    return { config: { signal: controller.signal }, abort: () => controller.abort() };
  },
  cancelToken() {
    const { token, cancel } = axios.CancelToken.source();
    return { config: { cancelToken: token }, abort: () => cancel() };
  },
};

describe('a request interceptor that waits for a refresh', () => {
  test.each([
    ['before the write', 0, {}],
    ['between the write and its token fetch', 1, {}],
    ['between the write of an intent and its token fetch', 1, { submitOnce: { intent: 'cart-1' } }],
  ])('lets the write run once, if the session expires %s', async (_, passes, config) => {
    const shop = await openShop();
    const { api } = shop.tab();
    let refreshing;
    api.interceptors.request.use(async (request) => {
      if (request.url !== '/refresh' && passes-- <= 0) await (refreshing ??= api.post('/refresh'));
      return request;
    });
    expect((await api.post('/pay', { amount: 10 }, config)).status).toBe(201);
    expect(shop.amounts()).toEqual([10]);
  });

  test('cannot hold a token fetch or a look-up for ever', async () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const api = axios.create();
    api.interceptors.request.use(() => new Promise(() => {}));
    const endpoint = tokenEndpoint(api, '/tokens');
    const ends = Promise.all([failureOf(endpoint.fetchTokens(1, () => {})), endpoint.lookUp('t')]);
    const lookedUp = vi.fn();
    void endpoint.lookUp('t').then(lookedUp);
    await vi.advanceTimersByTimeAsync(4000);
    expect(lookedUp).toHaveBeenCalled();
    await vi.runAllTimersAsync();
    expect(await ends).toMatchObject([{ message: expect.stringContaining('in time') }, { status: 0 }]);
  });
});

describe.each(ADAPTERS)('on the %s adapter', (adapter) => {
  describe.each(Object.keys(aborters))('a request that is aborted by its %s', (how) => {
    test.each([{}, { tokenUrl: undefined }])(
      'in the same tick gives way to the next (%o)',
      async (options) => {
        const shop = await openShop();
        const { api } = shop.tab(adapter, options);
        // With only synchronous interceptors, axios reaches the adapter before the abort.
        api.interceptors.request.eject(0);
        api.defaults.headers.common['x-user'] = 'ann';
        const { config, abort } = aborters[how]();
        const first = fateOf(api.post('/notes', {}, config));
        abort();
        expect(await Promise.all([first, fateOf(api.post('/notes', {}))])).toEqual(['ERR_CANCELED', 'sent']);
        expect(shop.writes()).toHaveLength(1);
      },
    );

    test('while it waits for a token is neither sent nor in doubt', async () => {
      const shop = await openShop();
      const [onEvent, report] = [vi.fn(), vi.fn()];
      const { api, pay } = shop.tab(adapter, { onEvent });
      const { config, abort } = aborters[how]();
      shop.faults.fetch.push((forward) => (abort(), forward()));
      const submitOnce = { intent: 'cart-1', report };
      expect(await fateOf(pay({ amount: 10 }, { ...config, submitOnce }))).toBe('ERR_CANCELED');
      await api.post('/notes', {});
      expect(shop.writes().map(({ path }) => path)).toEqual(['/notes']);
      expect([report.mock.calls[0][0].outcome, onEvent.mock.calls]).toEqual(['failed', []]);
    });

    test('after its success still cancels a repeat', async () => {
      const { api } = (await openShop()).tab(adapter);
      const { config, abort } = aborters[how]();
      await api.post('/notes', {}, config);
      abort();
      expect(await fateOf(api.post('/notes', {}))).toBe('duplicate');
    });
  });
});

describe('PUT A, B, A', () => {
  async function open() {
    const shop = await openShop();
    const sent: number[] = [];
    const adapter = (config) => {
      if (config.method === 'put') sent.push(JSON.parse(config.data).amount);
      return axios.getAdapter('http')(config);
    };
    const { api, client } = shop.tab(adapter);
    return { shop, api, client, sent, put: (amount) => api.put('/pay', { amount }) };
  }

  test('runs all three in call order, though they all wait for tokens', async () => {
    const { shop, put, sent } = await open();
    await Promise.all([1, 2, 1].map(put));
    expect([sent, shop.charges.length]).toEqual([[1, 2, 1], 3]);
  });

  test('runs all three, though their tokens are replaced in another order', async () => {
    const { shop, put } = await open();
    const headers = { 'idempotency-status': 'token-invalid', 'idempotency-intact-ms': '1000000' };
    const [refusals, handlers] = [[gate(), gate(), gate()], gate()];
    shop.hooks.during = () => handlers.opened;
    const calls = [];
    for (const [at, amount] of [1, 2, 1].entries()) {
      shop.faults.write.push(() => refusals[at].opened.then(() => ({ status: 410, headers })));
      calls.push(put(amount));
      await until(() => shop.writes().length === at + 1);
    }
    for (const [at, refusal] of refusals.toReversed().entries()) {
      refusal.open();
      await until(() => shop.writes().length === at + 4);
    }
    handlers.open();
    await Promise.all(calls);
    expect(shop.charges).toHaveLength(3);
  });

  test('keeps its order when a token turns up for a later one', async () => {
    const { shop, api, client, put, sent } = await open();
    await client.prefetch();
    const [answer, tokens] = [gate(), gate()];
    shop.hooks.during = () => answer.opened;
    const payments = [8, 9].map((amount) => api.post('/pay-or-recover', { amount }));
    shop.faults.fetch.push((forward) => tokens.opened.then(forward));
    const first = put(1);
    await until(() => shop.faults.fetch.length === 0);
    answer.open();
    await Promise.all(payments);
    const later = [2, 1].map(put);
    await api.get('/notes');
    tokens.open();
    await Promise.all([first, ...later]);
    expect([sent, shop.charges.length]).toEqual([[1, 2, 1], 5]);
  });
});
