import type { AxiosInstance } from 'axios';
import type { ReactElement } from 'react';
import { useForm } from 'react-hook-form';
import type { Client } from 'submit-once/axios';
import { useSubmit } from 'submit-once/react';

interface Props {
  api: AxiosInstance;
  client: Client;
  cartId: string;
}

export function PayForm({ api, client, cartId }: Props): ReactElement {
  const { register, trigger, getValues } = useForm<{ amount: string }>();
  const pay = useSubmit(
    async (_: FormData, config) => {
      if (!(await trigger(undefined, { shouldFocus: true }))) throw new Error('Enter an amount.');
      return api.post('/api/payments', getValues(), config);
    },
    { client, intent: `pay:${cartId}` },
  );

  return (
    <form {...pay.formProps}>
      <input aria-label="Amount" {...register('amount', { required: true })} />
      <button {...pay.buttonProps}>Pay</button>
      <p role="status">{pay.status === 'succeeded' ? 'Paid.' : pay.error?.message}</p>
    </form>
  );
}
