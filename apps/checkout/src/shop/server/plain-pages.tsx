import { Router } from 'express';
import { KEY_FIELD } from 'submit-once';
import { dollars } from '../shared/catalog.js';
import { OrderFields } from '../shared/order-fields.js';
import { NewOrder, Paid } from '../shared/paid.js';
import type { Shop } from './app.js';
import { sendPage, sendProblem } from './replies.js';
import { nextPage, shopperOf, signedIn } from './session.js';

/** The pages that work without JavaScript. */
export function plainPages({ guard, ledger }: Shop): Router {
  const pages = Router();

  pages.get('/plain', signedIn, async (req, res) => {
    const cart = await ledger.cartOf(shopperOf(req));
    if (cart.receipt) return res.redirect(303, `/receipts/${cart.receipt.id}`);
    const token = await guard.issue(req);
    sendPage(
      res,
      'Checkout without JavaScript',
      <form className="card" method="post" action="/api/payments" noValidate>
        <input type="hidden" name={KEY_FIELD} value={token} />
        <OrderFields cartId={cart.id} />
        <button className="button">Pay</button>
      </form>,
    );
  });

  pages.get('/receipts/:id', signedIn, async (req, res) => {
    const receipt = (await ledger.receiptsOf(shopperOf(req))).find(({ id }) => id === req.params.id);
    if (!receipt) return sendProblem(res, 404, 'You have no such receipt.');
    sendPage(
      res,
      'Thank you',
      <>
        <Paid receipt={receipt} />
        <NewOrder next="/plain" />
      </>,
    );
  });

  pages.get('/payments', signedIn, async (req, res) => {
    const receipts = await ledger.receiptsOf(shopperOf(req));
    sendPage(
      res,
      'Your payments',
      <ul className="card rows">
        {receipts.length === 0 && <li className="muted">None yet.</li>}
        {receipts.map(({ id, cents }) => (
          <li key={id}>
            <a href={`/receipts/${id}`}>{id}</a> {dollars(cents)}
          </li>
        ))}
      </ul>,
    );
  });

  pages.post('/carts', signedIn, async (req, res) => {
    await ledger.startCart(shopperOf(req));
    res.redirect(303, nextPage(req.body?.next));
  });

  return pages;
}
