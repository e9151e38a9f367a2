// @vitest-environment jsdom
import { cleanup, fireEvent, render, screen } from '@testing-library/react';
import { setupServer } from 'msw/node';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import App from '../quick-start/src/App.js';
import { charges, guard, handlers } from './handlers.js';

const server = setupServer(...handlers);
beforeAll(() => server.listen({ onUnhandledRequest: 'error' }));
afterAll(() => server.close());
afterEach(() => {
  cleanup();
  charges.length = 0;
});

const status = () => screen.getByRole('status').textContent;
const clickPay = async () => fireEvent.click(await screen.findByText('Pay', {}, { timeout: 10_000 }));

test('a lost answer still ends in a receipt, and one charge', async () => {
  render(<App />);
  guard.loseAnswer();
  await clickPay();
  await expect.poll(status).toMatch(/^Paid \$10/);
  expect(charges).toEqual([10]);
});

test('the button is busy while the answer is slow', async () => {
  render(<App />);
  const release = guard.slowAnswer();
  await clickPay();
  await expect.poll(() => charges).toEqual([10]);
  expect(screen.getByText('Pay').getAttribute('aria-disabled')).toBe('true');
  release();
  await expect.poll(status).toMatch(/^Paid \$10/);
});

test('an unknown outcome is shown as such, and another click does not charge again', async () => {
  render(<App />);
  guard.unknownOutcome();
  await clickPay();
  await expect.poll(status).toMatch(/^Not confirmed/);
  await clickPay();
  await expect.poll(status).toMatch(/^Not confirmed/);
  expect(charges).toEqual([10]);
});
