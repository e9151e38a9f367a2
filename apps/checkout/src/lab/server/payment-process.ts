// The lab's payment server. It is a process of its own, so that the crash fault can really kill it.
import express, { type Request, type Response } from 'express';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { createGuard, submissionOf } from 'submit-once/express';
import { openStore } from '../../store.js';
import { SLOW, stamp, type Happening } from '../events.js';
import { openLabLedger } from './ledger.js';
import type { ProcessMessage } from './supervisor.js';

const STEP_MS = 450;

process.on('disconnect', () => process.exit());

const ledger = await openLabLedger(process.env.LEDGER_FILE!);
const runOf = (req: Request): string => req.get('Lab-Run') ?? '';
// A short lease, so that nobody waits long to see a crash noticed.
const guard = createGuard({ store: openStore(process.env.REDIS_URL), subject: runOf, leaseMs: 3000 });

const send = (message: ProcessMessage): Promise<unknown> =>
  new Promise((sent) => process.send!(message, sent));
const report = (req: Request, happening: Happening): Promise<unknown> =>
  send({ run: runOf(req), event: stamp(happening) });

async function pay(req: Request, res: Response, submissionId: string | null): Promise<void> {
  const fault = req.get('Lab-Fault');
  await report(req, { type: 'handler' });
  await sleep(STEP_MS);
  await report(req, { type: 'charge', row: await ledger.charge(runOf(req), submissionId) });
  if (fault === 'crash') process.kill(process.pid, 'SIGKILL');
  await sleep(fault === 'slow-server' ? SLOW.serverMs - STEP_MS : STEP_MS);
  res.status(201).json({ paid: true });
}

async function recover(req: Request, res: Response): Promise<'rerun' | void> {
  await report(req, { type: 'recover' });
  if (!(await ledger.has(submissionOf(req).id))) return 'rerun';
  res.status(201).json({ paid: true });
}

const app = express().use(express.json());
app.use('/tokens', guard.tokens());
app.post('/unguarded-payments', (req, res) => pay(req, res, null));
app.post(
  '/payments',
  guard.protect({ recover }, (req, res) => pay(req, res, submissionOf(req).id)),
);

const server = app.listen(0, '127.0.0.1', () => void send({ port: (server.address() as AddressInfo).port }));
