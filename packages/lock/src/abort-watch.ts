/** Calls back when the signal aborts. Returns a function that cancels the call. */
export type WatchAbort = (signal: AbortSignal, onAbort: () => void) => () => void;

/** Keeps one listener on each signal: Node warns at eleven, and scans them all to add one more. */
export function abortWatch(): WatchAbort {
  const watched = new WeakMap<AbortSignal, { callbacks: Set<() => void>; listener: () => void }>();

  return (signal, onAbort) => {
    let watch = watched.get(signal);
    if (!watch) {
      const callbacks = new Set<() => void>();
      watch = { callbacks, listener: () => callbacks.forEach((callback) => callback()) };
      watched.set(signal, watch);
      signal.addEventListener('abort', watch.listener);
    }
    const { callbacks, listener } = watch;
    callbacks.add(onAbort);
    return () => {
      callbacks.delete(onAbort);
      if (callbacks.size > 0) return;
      watched.delete(signal);
      signal.removeEventListener('abort', listener);
    };
  };
}
