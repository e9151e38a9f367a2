import express from 'express';
import { Redis } from 'ioredis';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { createGuard, submissionOf } from 'submit-once/express';
import { redisStore } from 'submit-once/redis';
import { memoryStore } from 'submit-once/server';
import { login, userOf } from './login.js';

const { REDIS_URL, PORT = '3001' } = process.env;
const store = REDIS_URL ? redisStore(new Redis(REDIS_URL)) : memoryStore();
const guard = createGuard({ store, subject: userOf });

// Stand-ins for your database and your payment provider.
const carts = new Map<string, { id: string; taken: boolean }>();
type Receipt = { id: string; dollars: number };
async function charge(user: string, dollars: number, idempotencyKey: string): Promise<Receipt> {
  await sleep(1000);
  console.log(`Charged ${user} $${dollars} under key ${idempotencyKey}`);
  return { id: randomUUID(), dollars };
}

const app = express();
app.use(express.json(), login); // The guard needs the parsed body and the session, so both come first.
app.use('/api/tokens', guard.tokens());

app.get('/api/account', (req, res) => {
  const user = userOf(req);
  if (user && !carts.has(user)) carts.set(user, { id: randomUUID(), taken: false });
  res.set('Cache-Control', 'no-store').json(user ? { user, cartId: carts.get(user)!.id } : null);
});

app.post(
  '/api/carts/:id/payment',
  guard.protect(async (req, res) => {
    const { id, nothingHappened } = submissionOf(req);
    const user = userOf(req)!; // The guard has answered 401 if nobody is signed in.
    const cart = carts.get(user);
    const dollars = Number(req.body?.dollars);
    if (!Number.isSafeInteger(dollars) || dollars < 1) {
      nothingHappened(); // The token stays valid, for the corrected form.
      return res.status(422).json({ problem: 'Enter a whole number of dollars.' });
    }
    // Another device has another token, so the cart itself must refuse a second payment.
    if (!cart || cart.id !== req.params.id || cart.taken) {
      nothingHappened();
      return res.status(409).json({ problem: 'This cart is no longer open.' });
    }
    cart.taken = true;
    return res.status(201).json(await charge(user, dollars, id));
  }),
);

app.listen(Number(PORT), '127.0.0.1', (error) => {
  if (error) throw error;
  console.log(`API on port ${PORT}`);
});
