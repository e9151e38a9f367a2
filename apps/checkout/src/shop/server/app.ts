import express, { type Express } from 'express';
import { join } from 'node:path';
import type { Guard } from 'submit-once/express';
import type { Account } from '../shared/catalog.js';
import type { Ledger } from './ledger.js';
import { paymentRoute } from './payments.js';
import { plainPages } from './plain-pages.js';
import type { Provider } from './provider.js';
import { sendError, sendProblem } from './replies.js';
import { sessions, shopperOf, signedIn } from './session.js';
import { signInPages } from './sign-in.js';

export interface Shop {
  guard: Guard;
  ledger: Ledger;
  provider: Provider;
  sessionSecret: string;
}

const BUILT_PAGES = join(import.meta.dirname, '../../../dist');

export function createShop(shop: Shop): Express {
  const app = express();

  // The guard needs the session and the parsed body, so both come first.
  app.use(sessions(shop.sessionSecret), express.json(), express.urlencoded());
  app.use('/api/tokens', shop.guard.tokens());
  app.post('/api/payments', paymentRoute(shop));

  app.get('/api/account', async (req, res) => {
    const shopper = shopperOf(req);
    if (!shopper) return sendProblem(res, 401, 'Sign in first.');
    const account: Account = { shopper, cart: await shop.ledger.cartOf(shopper) };
    res.set('Cache-Control', 'no-store').json(account);
  });

  app.get('/', signedIn);
  app.use(signInPages(), plainPages(shop), express.static(BUILT_PAGES, { extensions: ['html'] }));
  app.use(sendError);
  return app;
}
