import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until `check` gives something truthy. A throw counts as "not yet". */
export async function until<T>(check: () => T | Promise<T>, timeoutMs = 30_000): Promise<NonNullable<T>> {
  const end = performance.now() + timeoutMs;
  let cause;
  while (performance.now() < end) {
    try {
      const value = await check();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    await sleep(20);
  }
  throw new Error(`Still not true after ${timeoutMs} ms: ${String(check)}`, { cause });
}

/** A promise that the test opens by hand. */
export function gate<T = void>() {
  let open!: (value: T) => void;
  const opened = new Promise<T>((resolve) => (open = resolve));
  return { open, opened };
}
