/**
 * Express swaps the prototype of every response, after which V8 builds a new hidden class for each
 * property added to it, on every request. Deleting a property that is not the newest turns the object
 * into a hash table, where adding is cheap. Only speed depends on this: see docs/performance.md.
 */
export function toDictionaryMode(res: { sendDate: boolean }): void {
  const { sendDate } = res;
  delete (res as { sendDate?: boolean }).sendDate;
  res.sendDate = sendDate;
}
