import express, { type Express } from 'express';
import type { Redis } from 'ioredis';
import { limit } from 'submit-once/express';

export type CheckPassword = (user: string, password: string) => Promise<boolean>;

/** Give it `redis` when more than one process serves the route. */
export function createApp(checkPassword: CheckPassword, redis?: Redis): Express {
  const app = express();
  // Only a proxy on this machine may say who the client is. Name your own proxies here.
  app.set('trust proxy', 'loopback');

  const loginLimit = limit({
    redis,
    name: 'login',
    perAddress: { count: 3, seconds: 60 },
    total: { count: 100, seconds: 1 },
  });

  app.post('/login', loginLimit, express.json(), async (req, res) => {
    const { user, password } = req.body ?? {};
    const isText = typeof user === 'string' && typeof password === 'string';
    res.sendStatus(isText && (await checkPassword(user, password)) ? 204 : 401);
  });
  return app;
}
