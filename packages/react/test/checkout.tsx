import { act, cleanup, fireEvent, screen, waitFor } from '@testing-library/react';
import axios from 'axios';
import { http, HttpResponse } from 'msw';
import { setupServer } from 'msw/node';
import { dedupe } from 'submit-once/axios';
import { mockGuard } from 'submit-once/msw';
import { useBusy, useSubmit } from 'submit-once/react';
import { expect, onTestFinished, vi } from 'vitest';

/** A checkout form on the msw guard. Any warning from React fails the test. */
export function openCheckout() {
  const session = { user: 'ann' };
  const guard = mockGuard({ subject: () => session.user });
  const charges: string[] = [];
  const server = setupServer(
    ...guard.tokens('/tokens'),
    http.post(
      '/pay',
      guard.protect(async ({ request }) => {
        const { amount } = (await request.json()) as { amount: string };
        if (amount === '0') return HttpResponse.json({ declined: true }, { status: 402 });
        charges.push(amount);
        return HttpResponse.json({ paid: amount }, { status: 201 });
      }),
    ),
  );
  server.listen({ onUnhandledRequest: 'error' });
  const warnings = vi.spyOn(console, 'error');
  onTestFinished(() => {
    cleanup();
    server.close();
    localStorage.clear();
    const seen = warnings.mock.calls.slice();
    warnings.mockRestore();
    expect(seen).toEqual([]);
  });

  /** A fresh page load. */
  function load(options = {}) {
    const api = axios.create();
    const client = dedupe(api, { tokenUrl: '/tokens', subject: () => session.user, ...options });
    const page = { api, client, Checkout, pay: undefined as any };
    function Checkout({ extra = () => ({}), ...hookOptions }: any) {
      const pay = useSubmit(
        (form: FormData, config) => api.post('/pay', { ...Object.fromEntries(form), ...extra() }, config),
        { client, ...hookOptions },
      );
      return (
        <form {...pay.formProps} ref={() => void (page.pay = pay)} data-busy={useBusy(client)}>
          <input name="amount" defaultValue="10" />
          <button {...pay.buttonProps}>Pay</button>
        </form>
      );
    }
    return page;
  }

  /** The next look-up is answered by something that knows nothing. */
  const blindLookUp = () =>
    server.use(http.get('/tokens', () => new HttpResponse(null, { status: 403 }), { once: true }));
  return { guard, server, charges, session, load, blindLookUp };
}

export const button = () => screen.getByText('Pay') as HTMLButtonElement;
export const click = () => act(() => button().click());
export const enter = (value: string) => fireEvent.change(screen.getByRole('textbox'), { target: { value } });
export const reaches = (status: string) =>
  waitFor(() => expect(button().dataset.status).toBe(status), { timeout: 20_000 });
