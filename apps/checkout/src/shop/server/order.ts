import { CARDS, MAX_QUANTITY, PRODUCT, type Card, type Cart } from '../shared/catalog.js';
import type { Order } from './provider.js';

const isCard = (value: unknown): value is Card => typeof value === 'string' && Object.hasOwn(CARDS, value);

/** Checks a submitted form against the shopper's cart. The price is the server's, never the form's. */
export function readOrder(
  form: Record<string, unknown> | undefined,
  cart: Cart,
): Order | { problem: string } {
  if (form?.cartId !== cart.id) return { problem: 'This cart is no longer open. Reload the page.' };
  const quantity = typeof form.quantity === 'object' ? NaN : Number(form.quantity);
  if (!Number.isInteger(quantity) || quantity < 1 || quantity > MAX_QUANTITY) {
    return { problem: `Choose a quantity from 1 to ${MAX_QUANTITY}. You were not charged.` };
  }
  if (!isCard(form.card)) return { problem: 'Choose a card. You were not charged.' };
  return { cartId: cart.id, cents: quantity * PRODUCT.cents, card: form.card };
}
