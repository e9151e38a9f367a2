/** @jsxRuntime automatic */
import { useEffect, useState } from 'react';
import { useBusy, useSubmit } from 'submit-once/react';
import type { connect, Settings } from './settings.js';

type Props = ReturnType<typeof connect> & { settings: Settings };

function Checkout({ api, client, settings }: Props) {
  const { route = 'payments', intent, timestamp, validate } = settings;
  const pay = useSubmit(
    async (form: FormData, config) => {
      if (validate) {
        document.body.dataset.validations = String(Number(document.body.dataset.validations ?? 0) + 1);
        await new Promise((finishValidation) => Object.assign(window, { finishValidation }));
      }
      const fields = { quantity: form.get('quantity'), at: timestamp && Date.now() };
      return api.post(`/workbench/${route}`, route === 'payments-by-file' ? form : fields, config);
    },
    { client, intent },
  );

  return (
    <form {...pay.formProps}>
      <input aria-label="Quantity" name="quantity" defaultValue="1" />
      <input aria-label="File" name="file" type="file" />
      <button {...pay.buttonProps}>Pay</button>
      <p data-status={pay.status} data-code={pay.error?.code}>
        {pay.status === 'succeeded' ? `Paid $${pay.data.data.cents / 100}.00` : pay.error?.message}
      </p>
    </form>
  );
}

export function Workbench(props: Props) {
  const [mounted, setMounted] = useState(true);
  useEffect(() => void (document.body.dataset.hydrated = ''), []);
  return (
    <>
      {mounted && <Checkout {...props} />}
      <button onClick={() => setMounted(!mounted)}>{mounted ? 'Unmount' : 'Mount'}</button>
      <output>{useBusy(props.client) ? 'Busy' : 'Not busy'}</output>
    </>
  );
}
