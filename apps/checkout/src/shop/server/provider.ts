import type { Card } from '../shared/catalog.js';

export interface Order {
  cartId: string;
  cents: number;
  card: Card;
}

export interface Charge {
  id: string;
  cartId: string;
  cents: number;
}

/** `declined` and `unavailable` both mean that no money moved. */
export type ChargeResult = { status: 'charged'; charge: Charge } | { status: 'declined' | 'unavailable' };

/** What the shop needs of a payment provider. Either call throws if it gets no answer. */
export interface Provider {
  /** Charges at most once for one idempotency key. */
  charge(order: Order, idempotencyKey: string): Promise<ChargeResult>;
  findCharge(idempotencyKey: string): Promise<Charge | undefined>;
}
