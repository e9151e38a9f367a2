interface Entry<Value> {
  value: Value;
  bytes: number;
  expiresAt: number;
}

export interface ExpiringMap<Value> {
  get(key: string): Value | undefined;
  set(key: string, value: Value, ttlMs: number, bytes?: number): void;
  delete(key: string): void;
  /** Whether the live entries are fewer, and smaller, than the given bounds. */
  isBelow(maxEntries: number, maxBytes: number): boolean;
}

const CHECKS_PER_WRITE = 2;
const FULL_SWEEP_EVERY_MS = 250;

/** A map that drops expired entries, and no others, without timers. */
export function expiringMap<Value>(): ExpiringMap<Value> {
  const entries = new Map<string, Entry<Value>>();
  let totalBytes = 0;
  let cursor = entries.entries();
  let sweptAt = -Infinity;

  function remove(key: string): void {
    totalBytes -= entries.get(key)?.bytes ?? 0;
    entries.delete(key);
  }

  function sweep(checks: number, now: number): void {
    for (; checks > 0; checks--) {
      const next = cursor.next();
      if (next.done) cursor = entries.entries();
      else if (next.value[1].expiresAt <= now) remove(next.value[0]);
    }
  }

  return {
    get(key) {
      const entry = entries.get(key);
      return entry && entry.expiresAt > performance.now() ? entry.value : undefined;
    },
    set(key, value, ttlMs, bytes = 0) {
      const now = performance.now();
      sweep(CHECKS_PER_WRITE, now);
      totalBytes += bytes - (entries.get(key)?.bytes ?? 0);
      entries.set(key, { value, bytes, expiresAt: now + ttlMs });
    },
    delete: remove,
    isBelow(maxEntries, maxBytes) {
      const fits = (): boolean => entries.size < maxEntries && totalBytes < maxBytes;
      if (!fits() && performance.now() - sweptAt >= FULL_SWEEP_EVERY_MS) {
        sweptAt = performance.now();
        sweep(entries.size + 1, sweptAt);
      }
      return fits();
    },
  };
}
