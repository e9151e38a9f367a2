import type { ReactNode } from 'react';
import { dollars, type Receipt } from './catalog.js';

export function Paid({ receipt, children }: { receipt: Receipt; children?: ReactNode }): ReactNode {
  return (
    <div className="notice good">
      <h2>Paid {dollars(receipt.cents)}</h2>
      <p>
        Receipt <code>{receipt.id}</code>
      </p>
      {children}
    </div>
  );
}

interface NewOrderProps {
  /** The page that shows the new cart. */
  next: string;
  label?: string;
  onSubmit?: () => void;
}

export function NewOrder({ next, label = 'Start a new order', onSubmit }: NewOrderProps): ReactNode {
  return (
    <form method="post" action="/carts" onSubmit={onSubmit}>
      <button className="button quiet" name="next" value={next}>
        {label}
      </button>
    </form>
  );
}
