import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { keepLease } from './lease.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function lease(renewal) {
  const renew = vi.fn(renewal);
  const onLost = vi.fn();
  return { renew, onLost, stop: keepLease({ leaseMs: 900, grantedAt: performance.now(), renew, onLost }) };
}

test('a lease is renewed three times per term, until it is stopped', async () => {
  const { renew, onLost, stop } = lease(async () => true);
  await vi.advanceTimersByTimeAsync(2700);
  stop();
  expect([renew.mock.calls.length, onLost.mock.calls.length, vi.getTimerCount()]).toEqual([9, 0, 0]);
});

test('a renewal that hangs is a loss before the term is up', async () => {
  const { onLost } = lease(() => new Promise(() => {}));
  await vi.advanceTimersByTimeAsync(700);
  expect(onLost).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(199);
  expect(onLost).toHaveBeenCalledOnce();
});

test('one failed renewal is no loss', async () => {
  const { renew, onLost } = lease(async () => true);
  renew.mockRejectedValueOnce(new Error('away'));
  await vi.advanceTimersByTimeAsync(2700);
  expect(onLost).not.toHaveBeenCalled();
});

test('a refused renewal is a loss, unless the holder had already let go', async () => {
  const refused = lease(async () => false);
  const racing = lease(async () => (racing.stop(), false));
  await vi.advanceTimersByTimeAsync(2700);
  expect([refused.onLost.mock.calls.length, refused.renew.mock.calls.length]).toEqual([1, 1]);
  expect(racing.onLost).not.toHaveBeenCalled();
});
