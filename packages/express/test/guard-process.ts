// A guarded server in its own process. Each run is appended to LOG; `hold` in the body waits for a message.
import express from 'express';
import { Redis } from 'ioredis';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { createGuard, submissionOf } from 'submit-once/express';
import { redisStore } from 'submit-once/redis';
import { listen } from '../../../test/support/listen.js';

const { REDIS_URL, LOG, OPTIONS } = process.env as Record<string, string>;
const guard = createGuard({
  store: redisStore(new Redis(REDIS_URL)),
  subject: (req) => req.get('X-User'),
  ...JSON.parse(OPTIONS),
});

async function pay(req, res) {
  appendFileSync(LOG, `${submissionOf(req).id}\n`);
  if (req.body.hold) await once(process, 'message');
  res.status(201).json({ by: 'handler', pid: process.pid, at: performance.now() });
}

const app = express().use(express.json()).use('/tokens', guard.tokens());
app.post('/pay', guard.protect(pay));
app.post('/recoverable', guard.protect({ recover: (_, res) => res.json({ by: 'recover' }) }, pay));
process.on('disconnect', () => process.exit());
process.send!({ url: (await listen(app)).url });
