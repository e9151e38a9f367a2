import { overwrites } from './identity.js';
import type { Write } from './types.js';

/** Runs `send` in its turn. It is given what to wait for, and calls `leave` once its write has gone out. */
export type CallOrder = <T>(
  write: Write,
  send: (turn: Promise<void> | undefined, leave: () => void) => Promise<T>,
) => Promise<T>;

/**
 * Writes wait for tokens for different times. Those to one path must still go out in the order of their
 * calls, wherever one of two overwrites the other.
 */
export function createCallOrder(): CallOrder {
  const lines = new Map<string, { all: Promise<void>; lastOverwrite?: Promise<void> }>();

  return (write, send) => {
    const ahead = lines.get(write.path);
    let leave!: () => void;
    const left = new Promise<void>((resolve) => (leave = resolve));
    const all = ahead?.all.then(() => left) ?? left;
    const line = { all, lastOverwrite: overwrites(write) ? all : ahead?.lastOverwrite };
    lines.set(write.path, line);
    void all.then(() => lines.get(write.path) === line && lines.delete(write.path));
    return send(overwrites(write) ? ahead?.all : ahead?.lastOverwrite, leave).finally(leave);
  };
}
