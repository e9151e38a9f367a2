// @vitest-environment jsdom
import { act, renderHook } from '@testing-library/react';
import { en } from 'submit-once/messages/en';
import { useSubmit } from 'submit-once/react';
import { expect, test, vi } from 'vitest';

test('any async function runs once at a time, and its result is the data', async () => {
  const double = vi.fn(async (n: number) => n * 2);
  const { result } = renderHook(() => useSubmit(double));
  await act(() => Promise.all([result.current.submit(2), result.current.submit(3)]));
  expect([result.current.status, result.current.data, double.mock.calls.length]).toEqual(['succeeded', 4, 1]);
});

const http = (status?: number) => ({ isAxiosError: true, response: status && { status, headers: {} } });

test.each([
  [new Error('Enter an amount.'), 'failed', 'error', 'Enter an amount.'],
  [new TypeError('Failed to fetch'), 'failed', 'error', en.error],
  [undefined, 'failed', 'error', en.error],
  [http(), 'unknown', 'network-error', en['network-error']],
  [http(200), 'unknown', 'network-error', en['network-error']],
  [http(502), 'unknown', 'server-error', en['server-error']],
  [http(401), 'failed', 'subject-missing', en['subject-missing']],
  [http(429), 'failed', 'rate-limited', en['rate-limited']],
])('throwing %o is %s, with the code %s', async (cause, status, code, message) => {
  const onError = vi.fn();
  const { result } = renderHook(() => useSubmit(() => Promise.reject(cause), { onError }));
  await act(() => result.current.submit());
  expect(result.current).toMatchObject({ status, error: { code, message, cause } });
  expect(onError).toHaveBeenCalledExactlyOnceWith(result.current.error, status);
});

test.each([
  [{ intent: 'a' }, 'client'],
  [{ intent: 7 }, 'intent'],
  [{ onSucess() {} }, 'onSucess'],
])('the options %o throw and name %s', (options, name) => {
  expect(() => renderHook(() => useSubmit(() => {}, options as never))).toThrow(`"${name}"`);
});
