// A pay button, either on the kit or written by hand. `clickToConfirmation()` presses it once.
import axios from 'axios';
import { useState, type ComponentType } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { KEY_HEADER } from 'submit-once';
import { dedupe } from 'submit-once/axios';
import { useSubmit } from 'submit-once/react';
import { BODY_BYTES, order } from '../harness/payloads.js';

declare global {
  function clickToConfirmation(): Promise<number>;
}

type Checkout = ComponentType<{ cart: number }>;

const api = axios.create({ headers: { 'X-User': 'ada' } });

function onTheKit(): Checkout {
  const client = dedupe(api, { tokenUrl: '/tokens', subject: () => 'ada' });
  return function Checkout({ cart }) {
    const pay = useSubmit((_form: FormData, config) => api.post('/pay', order(BODY_BYTES, cart), config), {
      client,
      intent: `pay:${cart}`,
    });
    return (
      <form {...pay.formProps}>
        <button {...pay.buttonProps}>Pay</button>
        {pay.status === 'succeeded' && <output>Paid</output>}
      </form>
    );
  };
}

const TokenThenSubmit: Checkout = ({ cart }) => {
  const [paid, setPaid] = useState(false);
  async function pay(): Promise<void> {
    const { data } = await api.post<{ tokens: string[] }>('/tokens');
    await api.post('/pay', order(BODY_BYTES, cart), { headers: { [KEY_HEADER]: data.tokens[0] } });
    setPaid(true);
  }
  return (
    <>
      <button onClick={() => void pay()}>Pay</button>
      {paid && <output>Paid</output>}
    </>
  );
};

// The time a person takes to read the page. A token prefetched on mount arrives within it.
const READING_MS = 250;

const Checkout =
  new URLSearchParams(location.search).get('contender') === 'submit-once' ? onTheKit() : TokenThenSubmit;
const main = document.querySelector('main')!;
const root = createRoot(main);
let cart = 0;

globalThis.clickToConfirmation = async () => {
  cart += 1;
  flushSync(() => root.render(<Checkout key={cart} cart={cart} />));
  await new Promise((resolve) => setTimeout(resolve, READING_MS));
  return new Promise((resolve, reject) => {
    setTimeout(reject, 10_000, new Error('No confirmation appeared.'));
    const observer = new MutationObserver(() => {
      if (!main.querySelector('output')) return;
      observer.disconnect();
      resolve(performance.now() - clickedAt);
    });
    observer.observe(main, { childList: true, subtree: true });
    const clickedAt = performance.now();
    main.querySelector('button')!.click();
  });
};
