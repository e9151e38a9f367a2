import { randomUUID } from 'node:crypto';
import { openDatabase } from '../../database.js';
import type { Cart, Receipt } from '../shared/catalog.js';
import type { Charge } from './provider.js';

/** The shop's own books: carts, and one row for each charge. */
export interface Ledger {
  /** The shopper's newest cart. */
  cartOf(shopper: string): Promise<Cart>;
  startCart(shopper: string): Promise<void>;
  /** Gives the cart to one submission. False if another has it. */
  reserve(cartId: string, submissionId: string): Promise<boolean>;
  release(cartId: string): Promise<void>;
  /** Safe to repeat: a charge is written once. */
  record(charge: Charge): Promise<Receipt>;
  /** Newest first. */
  receiptsOf(shopper: string): Promise<Receipt[]>;
}

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS carts (id TEXT PRIMARY KEY, shopper TEXT NOT NULL, reserved_by TEXT);
  CREATE TABLE IF NOT EXISTS payments (id TEXT PRIMARY KEY, cart_id TEXT NOT NULL, cents INTEGER NOT NULL);
  CREATE INDEX IF NOT EXISTS carts_by_shopper ON carts (shopper);
  CREATE INDEX IF NOT EXISTS payments_by_cart ON payments (cart_id);`;

export async function openLedger(file: string): Promise<Ledger> {
  const db = await openDatabase(file, SCHEMA);

  async function receiptsWhere(column: 'cart_id' | 'shopper', value: string): Promise<Receipt[]> {
    const { rows } = await db.execute(
      `SELECT payments.id, cents FROM payments JOIN carts ON carts.id = cart_id
       WHERE ${column} = ? ORDER BY payments.rowid DESC`,
      [value],
    );
    return rows.map((row) => ({ id: row.id as string, cents: row.cents as number }));
  }

  const ledger: Ledger = {
    async cartOf(shopper) {
      const { rows } = await db.execute(
        'SELECT id FROM carts WHERE shopper = ? ORDER BY rowid DESC LIMIT 1',
        [shopper],
      );
      const id = rows[0]?.id as string | undefined;
      if (id) return { id, receipt: (await receiptsWhere('cart_id', id))[0] };
      await ledger.startCart(shopper);
      return ledger.cartOf(shopper);
    },
    async startCart(shopper) {
      // The id becomes part of an intent, which a browser remembers, so it is never used twice.
      await db.execute('INSERT INTO carts (id, shopper) VALUES (?, ?)', [randomUUID(), shopper]);
    },
    async reserve(cartId, submissionId) {
      const { rowsAffected } = await db.execute(
        `UPDATE carts SET reserved_by = :submissionId
         WHERE id = :cartId AND coalesce(reserved_by, :submissionId) = :submissionId`,
        { cartId, submissionId },
      );
      return rowsAffected === 1;
    },
    async release(cartId) {
      await db.execute('UPDATE carts SET reserved_by = NULL WHERE id = ?', [cartId]);
    },
    async record({ id, cartId, cents }) {
      await db.execute('INSERT OR IGNORE INTO payments VALUES (?, ?, ?)', [id, cartId, cents]);
      return { id, cents };
    },
    receiptsOf: (shopper) => receiptsWhere('shopper', shopper),
  };
  return ledger;
}
