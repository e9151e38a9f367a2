import type { Request } from 'express';
import { Counter, Histogram, type Registry } from 'prom-client';
import { createGuard, type Guard, type GuardEvent } from 'submit-once/express';
import type { SubmissionStore } from 'submit-once/server';

export interface Watchers {
  registry: Registry;
  log: { error(message: string, details: object): void };
}

export function watchedGuard(
  store: SubmissionStore,
  subject: (req: Request) => string | undefined,
  { registry, log }: Watchers,
): Guard {
  const events = new Counter({
    name: 'submit_once_events_total',
    help: 'Outcomes at the guard',
    labelNames: ['type', 'code', 'route'],
    registers: [registry],
  });
  const runs = new Histogram({
    name: 'submit_once_run_seconds',
    help: 'Handler runs',
    registers: [registry],
  });

  function onEvent(event: GuardEvent, req: Request): void {
    const route: string = req.route?.path ?? 'tokens'; // The pattern, not the URL: labels must be few.
    events.inc({ type: event.type, code: 'code' in event ? event.code : '', route });
    if ('durationMs' in event) runs.observe(event.durationMs / 1000);
    if (event.type === 'outcome-unknown' || event.type === 'lease-lost' || event.type === 'not-stored') {
      log.error('A submission needs checking', { ...event, route, subject: subject(req) });
    }
  }
  return createGuard({ store, subject, onEvent });
}
