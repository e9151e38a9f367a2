import express from 'express';
import { appendFileSync, readFileSync } from 'node:fs';
import { listen } from '../../../../test/support/listen.js';

/** One line of the append-only log. */
export interface Effect {
  intent: number;
  receipt: number;
}

/**
 * A simulated payment provider, outside the processes that get killed. It appends each charge to the log.
 * Unless it is `keyed` on the submission id it charges on every call, so it hides no double run.
 */
export function startProvider(logFile: string, keyed: boolean): ReturnType<typeof listen> {
  const charges = new Map<string, Effect>();
  let receipts = 0;
  appendFileSync(logFile, '');

  const app = express();
  app.post('/charges/:id/:intent', (req, res) => {
    if (!keyed || !charges.has(req.params.id)) {
      const effect = { intent: Number(req.params.intent), receipt: ++receipts };
      appendFileSync(logFile, `${JSON.stringify(effect)}\n`);
      charges.set(req.params.id, effect);
    }
    res.json(charges.get(req.params.id));
  });
  app.get('/charges/:id', (req, res) => void res.json(charges.get(req.params.id) ?? null));
  return listen(app);
}

export const readEffects = (logFile: string): Effect[] =>
  readFileSync(logFile, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line) as Effect);
