import cookieSession from 'cookie-session';
import { Router, type Request } from 'express';
import { randomBytes, scryptSync, timingSafeEqual } from 'node:crypto';

// Stands in for your table of users.
const salt = randomBytes(16);
const hash = (password: unknown): Buffer => scryptSync(String(password), salt, 32);
const users = new Map([
  ['ada', hash('ada-password')],
  ['bob', hash('bob-password')],
]);

export const userOf = (req: Request): string | undefined => req.session?.user;

export const login = Router();
const secret = process.env.SESSION_SECRET ?? randomBytes(32).toString('hex');
login.use(cookieSession({ secret, sameSite: 'lax' }));

login.post('/api/login', (req, res) => {
  const [known, given] = [users.get(req.body?.user), hash(req.body?.password)];
  if (!known || !timingSafeEqual(known, given)) return res.sendStatus(401);
  req.session = { user: req.body.user };
  return res.sendStatus(204);
});

login.post('/api/logout', (req, res) => {
  req.session = null;
  res.sendStatus(204);
});
