import express from 'express';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { listen } from '../../test/support/listen.js';
import { gate } from '../../test/support/until.js';

const fresh = () => ({
  /** How often a guarded handler has started. */
  runs: 0,
  charges: [] as { id: string; key: string; cartId: string; cents: number }[],
  latencyMs: 10,
  /** What to say to the next calls, in place of charging. */
  refusals: [] as ('declined' | 'unavailable')[],
  /** While true it still charges, but every call ends in an error. */
  silent: false,
  held: undefined as { charged: () => void; released: Promise<void> } | undefined,
});

/**
 * The payment provider of the tests. It lives in the test's process, so it outlives a killed shop, and it
 * never deduplicates, so a second run shows as a second charge.
 */
export async function startBank() {
  const app = express().use(express.json());
  const { url, stop } = await listen(app);
  const bank = {
    ...fresh(),
    url,
    stop,
    reset: () => void Object.assign(bank, fresh()),
    /** Makes the next charge, and keeps the handler waiting until `release`. */
    hold() {
      const [charged, released] = [gate(), gate()];
      bank.held = { charged: charged.open, released: released.opened };
      return { charged: charged.opened, release: released.open };
    },
  };

  app.post('/runs', (_req, res) => res.json(++bank.runs));
  app.post('/charges', async (req, res) => {
    const refusal = bank.refusals.shift();
    if (refusal) return res.json({ status: refusal });
    const charge = { ...req.body, id: `ch_${randomUUID().slice(0, 8)}` };
    bank.charges.push(charge);
    const { held } = bank;
    bank.held = undefined;
    held?.charged();
    await (held?.released ?? sleep(bank.latencyMs));
    res.status(bank.silent ? 504 : 200).json({ status: 'charged', charge });
  });
  app.post('/find', (req, res) => {
    res
      .status(bank.silent ? 504 : 200)
      .json({ charge: bank.charges.find(({ key }) => key === req.body.key) });
  });
  return bank;
}
