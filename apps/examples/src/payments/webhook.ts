import express, { Router, type RequestHandler } from 'express';
import { createGuard, submissionOf } from 'submit-once/express';
import type { SubmissionStore } from 'submit-once/server';

/** The shop's own records. */
export interface Orders {
  exists(orderId: string): Promise<boolean>;
  ship(orderId: string): Promise<void>;
  isShipped(orderId: string): Promise<boolean>;
}

const DAY_MS = 24 * 3_600_000;

/** Ships an order when its payment settles, once, however often the provider delivers the event. */
export function webhooks(store: SubmissionStore, orders: Orders, verifySignature: RequestHandler): Router {
  const routes = Router();

  const guard = createGuard({ store, subject: () => 'provider', resultTtlMs: 7 * DAY_MS });
  routes.post(
    '/webhooks/payment-settled',
    express.json(),
    verifySignature,
    guard.protect(
      {
        key: (req) => req.body?.eventId,
        fingerprint: (req) => req.body.orderId, // Not `attempt` or `sentAt`, which differ in each delivery.
        recover: async (req, res) =>
          (await orders.isShipped(req.body.orderId)) ? res.sendStatus(204) : 'rerun',
      },
      async (req, res) => {
        if (!(await orders.exists(req.body.orderId))) {
          submissionOf(req).nothingHappened(); // The event overtook our own write. The next delivery runs.
          return res.sendStatus(503);
        }
        await orders.ship(req.body.orderId);
        return res.sendStatus(204);
      },
    ),
  );
  return routes;
}
