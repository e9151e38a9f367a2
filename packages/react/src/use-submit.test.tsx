// @vitest-environment jsdom
import { act, fireEvent, render, waitFor } from '@testing-library/react';
import { StrictMode } from 'react';
import { renderToString } from 'react-dom/server';
import { en } from 'submit-once/messages/en';
import { expect, test, vi } from 'vitest';
import { button, click, enter, openCheckout, reaches } from '../test/checkout.js';

test('two submits in one tick run once, in StrictMode, on a button that keeps focus', async () => {
  const { load, charges } = openCheckout();
  const page = load();
  const [extra, onSuccess] = [vi.fn(), vi.fn()];
  render(<page.Checkout intent="cart-1" {...{ extra, onSuccess }} />, { wrapper: StrictMode });
  expect(page.pay.status).toBe('idle');
  act(() => [1, 2].forEach(() => button().form!.requestSubmit()));
  expect([button().getAttribute('aria-disabled'), button().disabled, button().form!.dataset.busy]).toEqual([
    'true',
    false,
    'true',
  ]);
  await reaches('succeeded');
  expect([charges, extra.mock.calls.length, onSuccess.mock.calls.length]).toEqual([['10'], 1, 1]);
  expect([page.pay.data.data, button().form!.dataset.busy]).toEqual([{ paid: '10' }, 'false']);
});

test('a cancelled repeat, a second click and a held Enter change nothing', async () => {
  const page = openCheckout().load();
  const [extra, onError] = [vi.fn(), vi.fn()];
  render(<page.Checkout {...{ extra, onError }} />);
  click();
  await reaches('succeeded');
  const { data } = page.pay;
  fireEvent.click(button(), { detail: 2 });
  expect([fireEvent.keyDown(button(), { key: 'Enter', repeat: true }), extra.mock.calls.length]).toEqual([
    false,
    1,
  ]);
  click();
  await reaches('succeeded');
  expect([page.pay.data === data, onError.mock.calls]).toEqual([true, []]);
});

test('a decline is failed, in plain words, and a correction goes through', async () => {
  const { load, charges } = openCheckout();
  const page = load();
  render(<page.Checkout intent="cart-1" />);
  enter('0');
  click();
  await reaches('failed');
  const response = { status: 402, data: { declined: true } };
  expect(page.pay.error).toMatchObject({
    code: 'refused',
    message: en.refused,
    response,
    cause: { isAxiosError: true },
  });
  enter('20');
  click();
  await reaches('succeeded');
  expect(charges).toEqual(['20']);
});

test.each([
  ['rewrites', () => Promise.reject(new Error('Oops'))],
  ['swallows', () => undefined],
])('unknown lasts until discard, though an interceptor %s the error', async (_, intercept) => {
  const { load, guard, charges } = openCheckout();
  const page = load();
  page.api.interceptors.response.use(null, intercept);
  render(<page.Checkout intent="cart-1" />);
  guard.unknownOutcome();
  click();
  await reaches('unknown');
  act(() => void page.pay.reset());
  expect(page.pay.status).toBe('idle');
  click();
  await reaches('unknown');
  expect([page.pay.error.code, charges]).toEqual(['outcome-unknown', ['10']]);
  act(() => void page.pay.discard());
  click();
  await reaches('succeeded');
  expect(charges).toEqual(['10', '10']);
});

test('discard leaves alone a newer token with which another tab has paid', async () => {
  const { load, guard, charges } = openCheckout();
  const [page, other] = [load(), load()];
  render(<page.Checkout intent="cart-1" />);
  guard.unknownOutcome();
  click();
  await reaches('unknown');
  other.client.discard('cart-1');
  await other.api.post('/pay', { amount: '10' }, { submitOnce: { intent: 'cart-1' } });
  act(() => void page.pay.discard());
  click();
  await reaches('succeeded');
  expect(charges).toHaveLength(2);
});

test('without an intent, a body with a timestamp keeps its token while in doubt, and no longer', async () => {
  const { load, guard, charges, blindLookUp } = openCheckout();
  const page = load();
  let time = 0;
  render(<page.Checkout extra={() => ({ time: time++ })} />);
  guard.loseAnswer();
  blindLookUp();
  click();
  await reaches('unknown');
  click();
  await reaches('failed');
  expect([page.pay.error.code, page.pay.error.response.data, charges]).toEqual([
    'earlier-succeeded',
    { paid: '10' },
    ['10'],
  ]);
  click();
  await reaches('succeeded');
  expect(charges).toHaveLength(2);
});

test.each(['remount', 'reload'])('a %s mid-flight shows the outcome with no click', async (how) => {
  const { load, guard, charges } = openCheckout();
  let page = load();
  const { unmount } = render(<page.Checkout intent="cart-1" />);
  const release = guard.slowAnswer();
  click();
  if (how === 'reload') {
    await waitFor(() => expect(charges).toHaveLength(1), { timeout: 20_000 });
    page = load();
  }
  unmount();
  render(<page.Checkout intent="cart-1" />, { wrapper: StrictMode });
  expect(page.pay.status).toBe('pending');
  release();
  await reaches('succeeded');
  expect([page.pay.restored, page.pay.data.status, page.pay.data.data, charges]).toEqual([
    true,
    201,
    { paid: '10' },
    ['10'],
  ]);
});

test.each(['intent', 'subject'])(
  'another %s starts at idle, and the first keeps its outcome',
  async (what) => {
    const { load, guard, session, blindLookUp } = openCheckout();
    const page = load();
    const { rerender } = render(<page.Checkout intent="ann" />);
    const become = (name) => {
      if (what === 'subject') session.user = name;
      rerender(<page.Checkout intent={what === 'intent' ? name : 'ann'} />);
    };
    guard.loseAnswer();
    blindLookUp();
    click();
    await reaches('unknown');
    expect(page.pay.error.message).toBe(en.unconfirmed);
    become('bob');
    expect([page.pay.status, page.pay.error]).toEqual(['idle', undefined]);
    become('ann');
    await reaches('succeeded');
  },
);

test('a server renders idle without asking for the subject, and hydration then finds the outcome', async () => {
  const { load } = openCheckout();
  await load().api.post('/pay', { amount: '10' }, { submitOnce: { intent: 'cart-1' } });
  const subject = vi.fn();
  const onServer = load({ subject });
  const container = document.body.appendChild(document.createElement('div'));
  container.innerHTML = renderToString(<onServer.Checkout intent="cart-1" />);
  expect([button().dataset.status, subject.mock.calls]).toEqual(['idle', []]);
  const page = load();
  render(<page.Checkout intent="cart-1" />, { container, hydrate: true });
  await reaches('succeeded');
});
