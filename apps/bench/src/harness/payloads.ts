/**
 * An order whose JSON takes `bytes` bytes, for any `serial` below a billion. It grows by adding small
 * line items, which cost far more to parse and to fingerprint than one long string would.
 */
export function order(bytes: number, serial = 0): object {
  const item = (i: number): object => ({ sku: `sku-${100_000 + i}`, quantity: 1 + (i % 9), price: 1999 });
  const head = { reference: String(serial).padStart(9, '0'), currency: 'EUR' };
  const spare = bytes - JSON.stringify({ ...head, items: [], note: '' }).length;
  const length = Math.floor(spare / (JSON.stringify(item(0)).length + 1));
  const items = Array.from({ length }, (_, i) => item(i));
  return { ...head, items, note: 'x'.repeat(spare + 2 - JSON.stringify(items).length) };
}

export const BODY_BYTES = 140;
export const ANSWER_BYTES = 70;
