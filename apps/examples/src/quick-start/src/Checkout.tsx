import type { ReactNode } from 'react';
import { useSubmit } from 'submit-once/react';
import { api, client } from './api.js';

type Receipt = { id: string; dollars: number };

export function Checkout({ cartId }: { cartId: string }): ReactNode {
  const pay = useSubmit(
    (form: FormData, config) =>
      api.post<Receipt>(`/api/carts/${cartId}/payment`, Object.fromEntries(form), config),
    { client, intent: `pay:${cartId}` },
  );
  const answer = pay.error?.response?.data as { problem?: string } | undefined;

  return (
    <form {...pay.formProps}>
      <label>
        Dollars <input name="dollars" defaultValue="10" />
      </label>
      <button {...pay.buttonProps}>Pay</button>
      <p role="status">
        {pay.status === 'pending' && 'Paying…'}
        {pay.status === 'succeeded' && `Paid $${pay.data.data.dollars}. Receipt ${pay.data.data.id}`}
        {pay.status === 'failed' && (answer?.problem ?? pay.error.message)}
        {pay.status === 'unknown' && `Not confirmed. ${pay.error.message}`}
      </p>
    </form>
  );
}
