import express, { type Express } from 'express';
import { lock } from 'submit-once/express';
import type { Locks } from 'submit-once/lock';

export interface Accounts {
  exists(phone: string): Promise<boolean>;
  create(phone: string): Promise<void>;
}

/** One spelling for each number, so that "+1 555-0100" and "+15550100" take the same lock. */
function phoneOf(body?: { phone?: unknown }): string | undefined {
  const phone = typeof body?.phone === 'string' ? body.phone.replace(/[\s()-]/g, '') : '';
  return /^\+\d{7,15}$/.test(phone) ? phone : undefined;
}

export function createApp(locks: Locks, accounts: Accounts): Express {
  const app = express();
  app.use(express.json());

  app.post(
    '/register',
    lock(locks, { name: 'phone', key: (req) => [phoneOf(req.body)] }, async (req, res) => {
      const phone = phoneOf(req.body)!;
      if (await accounts.exists(phone)) return res.status(409).json({ error: 'already registered' });
      await accounts.create(phone);
      return res.status(201).json({ phone });
    }),
  );

  return app;
}
