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

export function NewOrder({ next }: { next: string }): ReactNode {
  return (
    <form method="post" action="/carts">
      <button className="button quiet" name="next" value={next}>
        Start a new order
      </button>
    </form>
  );
}
