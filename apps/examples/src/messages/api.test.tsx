// @vitest-environment jsdom
import { act, renderHook } from '@testing-library/react';
import { http, HttpResponse } from 'msw';
import { setupServer } from 'msw/node';
import { zhCN } from 'submit-once/messages/zh-CN';
import { useSubmit } from 'submit-once/react';
import { afterAll, expect, test } from 'vitest';
import { api, client } from './api.js';

const server = setupServer(
  http.post('/orders', () => HttpResponse.json({})),
  http.post('/broken', () => new HttpResponse(null, { status: 500 })),
);
server.listen({ onUnhandledRequest: 'error' });
afterAll(() => server.close());

test("a repeat is refused in the app's own words", async () => {
  await api.post('/orders', {});
  await expect(api.post('/orders', {})).rejects.toThrow('订单已提交，请勿重复点击。');
});

test.each([
  [undefined, zhCN['server-error']],
  [{ 'server-error': 'Own words' }, 'Own words'],
])('a hook with the messages %o says %s', async (messages, words) => {
  const { result } = renderHook(() =>
    useSubmit((_, config) => api.post('/broken', {}, config), { client, messages }),
  );
  await act(() => result.current.submit());
  expect(result.current.error?.message).toBe(words);
});
