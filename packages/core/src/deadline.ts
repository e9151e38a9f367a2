import { submitOnceError, type SubmitOnceError } from './errors.js';
import { isSetupError } from './options.js';

function storeUnavailable(what: string, cause?: unknown): SubmitOnceError {
  const message = `The store ${what}. Nothing was run; try again shortly.`;
  return submitOnceError('store-unavailable', message, { cause });
}

/**
 * Settles as a store call does, or rejects with `store-unavailable` if it fails or takes over `timeoutMs`.
 * The call itself cannot be cancelled, so it may still take effect later.
 */
export function withDeadline<T>(call: Promise<T>, timeoutMs: number): Promise<T> {
  return new Promise((resolve, reject) => {
    // Timers run before I/O. The second one lets a busy process read a reply that came in time.
    let timer = setTimeout(() => {
      timer = setTimeout(() => reject(storeUnavailable(`gave no answer in ${timeoutMs} ms`)), 1);
    }, timeoutMs);
    call.then(
      (value) => {
        clearTimeout(timer);
        resolve(value);
      },
      (error: unknown) => {
        clearTimeout(timer);
        reject(isSetupError(error) ? error : storeUnavailable(`failed (${String(error)})`, error));
      },
    );
  });
}
