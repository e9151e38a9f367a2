import type { Mount } from './mount.js';

const bare: Mount = ({ app, pay }) => {
  app.post('/pay', (_req, res) => void res.status(201).json(pay()));
};

/** Loaded on demand, so that a server holds only its own contender's code. */
export const GUARDS = {
  'bare Express': () => Promise.resolve({ mount: bare }),
  'submit-once': () => import('./submit-once.js'),
  '@node-idempotency/core': () => import('./node-idempotency.js'),
  'express-idempotency': () => import('./express-idempotency.js'),
  Powertools: () => import('./powertools.js'),
} satisfies Record<string, () => Promise<{ mount: Mount }>>;
