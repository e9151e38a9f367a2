// One app server of the chaos run, in its own process.
import express, { type ErrorRequestHandler, type Request, type Response } from 'express';
import { Redis } from 'ioredis';
import { setTimeout as sleep } from 'node:timers/promises';
import { createGuard, submissionOf } from 'submit-once/express';
import { redisStore } from 'submit-once/redis';
import { listen } from '../../../../test/support/listen.js';
import type { ServerSettings } from './fleet.js';
import type { Order } from './intents.js';

const settings = JSON.parse(process.env['SETTINGS']!) as ServerSettings;
const redis = new Redis(settings.redisPort, '127.0.0.1', { retryStrategy: () => 50 }).on('error', () => {});
const guard = createGuard({
  store: redisStore(redis, { rollbackCheck: settings.rollbackCheck }),
  subject: (req) => req.get('X-User'),
  leaseMs: settings.leaseMs,
  waitMs: 500,
  storeTimeoutMs: 1000,
});

const askProvider = async (method: string, path: string): Promise<unknown> =>
  (await fetch(`${settings.providerUrl}/charges/${path}`, { method })).json();

async function pay(req: Request, res: Response): Promise<void> {
  const { intent, workMs } = req.body as Order;
  const { id, nothingHappened } = submissionOf(req);
  const trouble = req.get('X-Trouble');
  await sleep(workMs);
  if (trouble === 'busy') {
    nothingHappened();
    res.sendStatus(503);
    return;
  }
  const effect = await askProvider('POST', `${id}/${intent}`);
  await sleep(workMs);
  if (trouble === 'throw') throw new Error('A failure after the charge');
  res.status(201).json(effect);
}

async function recover(req: Request, res: Response): Promise<Response | 'rerun'> {
  const effect = await askProvider('GET', submissionOf(req).id);
  return effect ? res.status(201).json(effect) : 'rerun';
}

const answer500: ErrorRequestHandler = (_error, _req, res, _next) => void res.sendStatus(500);

const app = express()
  .use(express.json())
  .use('/tokens', guard.tokens())
  .post('/pay', guard.protect(settings.recover ? { recover } : {}, pay))
  .use(answer500);

process.on('disconnect', () => process.exit());
process.send!((await listen(app)).port);
