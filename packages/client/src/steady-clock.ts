/**
 * Milliseconds since 1970, on a clock that follows the system's forward (a laptop that slept) but
 * never back. An age read from it can be too great, which is the safe side, but not too small.
 */
export function steadyClock(): () => number {
  let origin = -Infinity;
  return () => {
    const uptime = performance.now();
    origin = Math.max(origin, Date.now() - uptime);
    return Math.floor(origin + uptime);
  };
}
