import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { openDatabase } from '../../database.js';
import type { Charge, Provider } from './provider.js';

const LATENCY_MS = 900;
const SILENCE_MS = 10_000;

/** A SIMULATED payment provider: it moves no money. Like a real one, it keeps its own books. */
export async function simulatedProvider(file: string): Promise<Provider> {
  const db = await openDatabase(
    file,
    `CREATE TABLE IF NOT EXISTS charges (
       idempotency_key TEXT PRIMARY KEY, id TEXT, cart_id TEXT, cents INTEGER, silent_until INTEGER)`,
  );

  async function findCharge(key: string): Promise<Charge | undefined> {
    const { rows } = await db.execute('SELECT * FROM charges WHERE idempotency_key = ?', [key]);
    const [row] = rows;
    if (!row) return undefined;
    if (Date.now() < (row.silent_until as number)) throw new Error('The simulated bank did not answer.');
    return { id: row.id as string, cartId: row.cart_id as string, cents: row.cents as number };
  }

  return {
    findCharge,
    async charge({ cartId, cents, card }, key) {
      await sleep(LATENCY_MS);
      if (card === 'declined') return { status: 'declined' };
      const id = `ch_${randomBytes(6).toString('hex')}`;
      const silentUntil = card === 'silent' ? Date.now() + SILENCE_MS : 0;
      await db.execute('INSERT OR IGNORE INTO charges VALUES (?, ?, ?, ?, ?)', [
        key,
        id,
        cartId,
        cents,
        silentUntil,
      ]);
      return { status: 'charged', charge: (await findCharge(key))! };
    },
  };
}
