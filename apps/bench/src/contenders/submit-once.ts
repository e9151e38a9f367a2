import { createGuard } from 'submit-once/express';
import { redisStore } from 'submit-once/redis';
import type { Mount } from './mount.js';

/** Every option at its default. */
export const mount: Mount = ({ app, pay, ioredis }) => {
  const guard = createGuard({ store: redisStore(ioredis!), subject: (req) => req.get('x-user') });
  app.post(
    '/pay',
    guard.protect((_req, res) => void res.status(201).json(pay())),
  );
  app.use('/tokens', guard.tokens());
};
