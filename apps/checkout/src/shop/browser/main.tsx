import { StrictMode, type ReactNode } from 'react';
import { createRoot } from 'react-dom/client';
import { Masthead } from '../../masthead.js';
import type { Cart } from '../shared/catalog.js';
import { NewOrder, Paid } from '../shared/paid.js';
import { loadAccount } from './api.js';
import { BusyOverlay } from './busy-overlay.js';
import { Checkout } from './checkout.js';

function CartView({ cart }: { cart: Cart | undefined }): ReactNode {
  if (!cart) {
    return (
      <p className="notice bad">
        Your cart did not load. <a href="/">Try again.</a>
      </p>
    );
  }
  if (!cart.receipt) return <Checkout key={cart.id} cart={cart} />;
  return (
    <>
      <Paid receipt={cart.receipt} />
      <NewOrder next="/" />
    </>
  );
}

const account = await loadAccount().catch(console.error);

createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <Masthead path="/" shopper={account?.shopper} />
    <main className="page">
      <h1>Checkout</h1>
      <p className="lead">Click twice, reload, or pay from two tabs: you are charged once.</p>
      <CartView cart={account?.cart} />
    </main>
    <BusyOverlay />
  </StrictMode>,
);
