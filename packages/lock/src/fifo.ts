/** A first-in, first-out set in which every operation takes constant time. */
export interface Fifo<T> {
  /** Puts the item at the back, from wherever it stood. */
  push(item: T): void;
  remove(item: T): void;
  has(item: T): boolean;
  first(): T | undefined;
}

export function fifo<T>(): Fifo<T> {
  const items = new Set<T>();
  // A new iterator would step over every deleted entry again; one that is kept passes each once.
  const cursor = items.values();
  let first: T | undefined;

  function remove(item: T): void {
    items.delete(item);
    if (item === first) first = undefined;
  }

  return {
    push(item) {
      remove(item);
      items.add(item);
    },
    remove,
    has: (item) => items.has(item),
    first: () => (items.size === 0 ? undefined : (first ??= cursor.next().value)),
  };
}
