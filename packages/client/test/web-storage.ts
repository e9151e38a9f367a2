/** Web Storage in memory, which several "tabs" can share. */
export function webStorage() {
  const items = new Map<string, string>();
  let keys: string[] | undefined;
  return {
    items,
    get length() {
      keys = [...items.keys()];
      return items.size;
    },
    key: (at: number) => keys?.[at] ?? null,
    getItem: (key: string) => items.get(key) ?? null,
    setItem: (key: string, value: string) => void items.set(key, value),
    removeItem: (key: string) => void items.delete(key),
  };
}
