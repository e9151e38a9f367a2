// @vitest-environment jsdom
import { fireEvent, render, screen } from '@testing-library/react';
import axios from 'axios';
import { http, HttpResponse } from 'msw';
import { setupServer } from 'msw/node';
import { dedupe } from 'submit-once/axios';
import { mockGuard } from 'submit-once/msw';
import { afterAll, expect, test, vi } from 'vitest';
import { PayForm } from './pay-form.js';

const guard = mockGuard();
const charge = vi.fn(() => HttpResponse.json({ paid: 10 }, { status: 201 }));
const server = setupServer(...guard.tokens('/api/tokens'), http.post('/api/payments', guard.protect(charge)));
server.listen({ onUnhandledRequest: 'error' });
afterAll(() => server.close());

const api = axios.create();
const client = dedupe(api, { tokenUrl: '/api/tokens', subject: () => 'ann' });

test('an invalid form sends nothing, and clicks during validation pay once', async () => {
  render(<PayForm api={api} client={client} cartId="17" />);
  fireEvent.click(screen.getByText('Pay'));
  await screen.findByText('Enter an amount.', {}, { timeout: 20_000 });
  expect(charge).not.toHaveBeenCalled();

  fireEvent.change(screen.getByLabelText('Amount'), { target: { value: '10' } });
  guard.loseAnswer();
  fireEvent.click(screen.getByText('Pay'));
  fireEvent.click(screen.getByText('Pay'));
  await screen.findByText('Paid.', {}, { timeout: 20_000 });
  expect(charge).toHaveBeenCalledOnce();
});
