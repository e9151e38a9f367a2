import { Router } from 'express';
import { randomUUID } from 'node:crypto';
import { stamp, type LabEvent } from '../events.js';
import { relay, type Run } from './relay.js';
import { supervise, type LabOptions } from './supervisor.js';

/** The lab's routes. Every fault switch of the demo is behind them; the shop has none. */
export function createLab(options: LabOptions): Router {
  const runs = new Map<string, Run & { send(event: LabEvent): void }>();
  const supervisor = supervise(options, (event, id) => {
    for (const run of runs.values()) if (!id || id === run.id) run.send(event);
  });
  const lab = Router();

  // A run lasts as long as its stream of events stays open.
  lab.get('/events/:fault', async (req, res) => {
    await supervisor.ready();
    if (res.closed) return;
    const id = randomUUID();
    const send = (event: LabEvent): void => void res.write(`data: ${JSON.stringify(event)}\n\n`);
    runs.set(id, {
      id,
      fault: req.params.fault,
      requests: 0,
      send,
      report: (happening) => send(stamp(happening)),
    });
    res.on('close', () => runs.delete(id));
    res.writeHead(200, { 'Content-Type': 'text/event-stream', 'Cache-Control': 'no-store' });
    send(stamp({ type: 'ready', run: id, store: options.redisUrl ? 'redis' : 'memory' }));
  });

  lab.use('/runs/:id', async (req, res) => {
    const run = runs.get(req.params.id);
    if (run) await relay(req, res, run, supervisor.port());
    else res.sendStatus(404);
  });

  return lab;
}
