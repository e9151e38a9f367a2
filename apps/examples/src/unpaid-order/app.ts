import type { Redis } from 'ioredis';
import { createQueue } from 'submit-once/queue';
import { redisStore } from 'submit-once/redis';

export interface Orders {
  insert(id: string): Promise<void>;
  /** `UPDATE orders SET state = ? WHERE id = ? AND state = 'unpaid'`. Gives whether a row changed. */
  leaveUnpaid(id: string, state: 'paid' | 'expired'): Promise<boolean>;
}

export interface Shop {
  place(id: string): Promise<void>;
  /** False if it is too late. */
  extend(id: string): Promise<boolean>;
  /** False if the order has expired. */
  pay(id: string): Promise<boolean>;
  close(): Promise<void>;
}

/** Every instance of the app calls this. Each deadline still fires on only one of them. */
export function createShop(redis: Redis, orders: Orders, payWithinMs = 15 * 60_000): Shop {
  const deadlines = createQueue({ name: 'unpaid-orders', redis, store: redisStore(redis) });
  // The update is safe to repeat, so a run that was cut short is simply run again.
  deadlines.work((_, { id }) => orders.leaveUnpaid(id, 'expired'), { recover: () => 'rerun' });

  return {
    async place(id) {
      // The deadline comes first: one without an order does no harm, but an order without one never expires.
      await deadlines.add(id, null, { delayMs: payWithinMs });
      await orders.insert(id);
    },
    extend: (id) => deadlines.postpone(id, payWithinMs),
    async pay(id) {
      const paid = await orders.leaveUnpaid(id, 'paid');
      // The order's row has decided. If this cancel fails, the deadline finds nothing to expire.
      if (paid) await deadlines.cancel(id).catch(() => false);
      return paid;
    },
    close: () => deadlines.close(),
  };
}
