import { connectRedis, load, loadDefault, serve } from './setting.js';

/** A guarded payment route on Redis. `charges` holds each run of its handler. */
export async function startShop(t) {
  const express = await loadDefault('express');
  const { createGuard, submissionOf } = await load('submit-once/express');
  const { redisStore } = await load('submit-once/redis');
  const guard = createGuard({ store: redisStore(await connectRedis(t)), subject: () => 'ada' });
  t.after(() => guard.close());

  const charges = [];
  const app = express();
  app.use(express.json());
  app.use('/tokens', guard.tokens());
  app.post(
    '/payments',
    guard.protect(async (req, res) => {
      const receipt = charges.push({ id: submissionOf(req).id, amount: req.body.amount });
      if ('cut' in req.query) req.socket.destroy();
      res.status(201).json({ receipt });
    }),
  );
  return { url: await serve(t, app), charges };
}
