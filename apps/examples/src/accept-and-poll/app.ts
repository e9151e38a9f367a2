import express, { type ErrorRequestHandler, type Express, type Request } from 'express';
import type { Redis } from 'ioredis';
import { isSubmitOnceError } from 'submit-once';
import { createQueue } from 'submit-once/queue';
import { redisStore } from 'submit-once/redis';

export interface Booking {
  seat: string;
}

/** The slow system behind the queue. It files each ticket under the reference that it is given. */
export interface BoxOffice {
  book(booking: Booking, reference: string): Promise<string>;
  findTicket(reference: string): Promise<string | undefined>;
}

const whenRedisIsAway: ErrorRequestHandler = (error, _req, res, next) => {
  if (!isSubmitOnceError(error) || error.code !== 'store-unavailable') return next(error);
  res.status(503).set('Retry-After', '1').json({ code: error.code });
};

export function createApp(
  redis: Redis,
  office: BoxOffice,
  userOf: (req: Request) => string,
): { app: Express; close: () => Promise<void> } {
  const queue = createQueue<Booking, string>({ name: 'bookings', redis, store: redisStore(redis) });

  queue.work((booking, { id }) => office.book(booking, id), {
    async recover(_booking, { id }) {
      const ticket = await office.findTicket(id);
      return ticket ? { result: ticket } : 'rerun';
    },
  });

  const app = express().use(express.json());
  // The client chooses the booking's id. With the user in the job's id, nobody can poll another's booking.
  const jobId = (req: Request): string => JSON.stringify([userOf(req), req.params['id']]);

  app.put('/bookings/:id', async (req, res) => {
    const seat: unknown = req.body?.seat;
    if (typeof seat !== 'string') return void res.sendStatus(400);
    const status = await queue.add(jobId(req), { seat });
    res.status(202).location(req.path).json(status);
  });

  app.get('/bookings/:id', async (req, res) => {
    const status = await queue.status(jobId(req));
    res.set('Cache-Control', 'no-store');
    res.status(status.state === 'absent' ? 404 : 200).json(status);
  });

  app.use(whenRedisIsAway);
  return { app, close: () => queue.close() };
}
