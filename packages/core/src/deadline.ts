import { submitOnceError, type SubmitOnceError } from './errors.js';
import { isSetupError } from './options.js';

function storeUnavailable(what: string, cause?: unknown): SubmitOnceError {
  const message = `The store ${what}. Nothing was run; try again shortly.`;
  return submitOnceError('store-unavailable', message, { cause });
}

function begin<T>(start: () => Promise<T>): Promise<T> {
  try {
    return Promise.resolve(start());
  } catch (error) {
    return Promise.reject(error);
  }
}

/**
 * Starts a store call, and reports once how it ends: with its value, or with `store-unavailable` if it fails or takes over
 * `timeoutMs`. The call itself, which is returned, cannot be cancelled, so it may still take effect later.
 */
export function watchCall<T>(
  start: () => Promise<T>,
  timeoutMs: number,
  onValue: (value: T) => void,
  onError: (error: Error) => void,
): Promise<T> {
  const call = begin(start);
  let isLate = false;
  function giveUp(): void {
    isLate = true;
    onError(storeUnavailable(`gave no answer in ${timeoutMs} ms`));
  }
  // Timers run before I/O. The second one lets a busy process read a reply that came in time.
  let timer = setTimeout(() => (timer = setTimeout(giveUp, 1)), timeoutMs);
  call.then(
    (value) => {
      clearTimeout(timer);
      if (!isLate) onValue(value);
    },
    (error: unknown) => {
      clearTimeout(timer);
      if (!isLate)
        onError(isSetupError(error) ? error : storeUnavailable(`failed (${String(error)})`, error));
    },
  );
  return call;
}

/** {@link watchCall} as a promise. */
export const withDeadline = <T>(call: Promise<T>, timeoutMs: number): Promise<T> =>
  new Promise((resolve, reject) => void watchCall(() => call, timeoutMs, resolve, reject));
