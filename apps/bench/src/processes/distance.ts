// A loopback proxy that makes a port seem far away: it holds bytes for half the round trip, each way.
import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { serve } from '../harness/commands.js';

const NAP_MS = 0.05;
const TIMER_SLACK_MS = 2;
const nobodyWakes = new Int32Array(new SharedArrayBuffer(4));
const held: { dueAt: number; to: Socket; data: Buffer }[] = [];

/** Timers tick in whole milliseconds, so the last stretch is slept in short naps, with reads between. */
function deliver(): void {
  while (held[0] && held[0].dueAt <= performance.now()) {
    const { to, data } = held.shift()!;
    to.write(data);
  }
  if (!held[0]) return;
  const left = held[0].dueAt - performance.now();
  if (left > 2 * TIMER_SLACK_MS) return void setTimeout(deliver, left - TIMER_SLACK_MS);
  Atomics.wait(nobodyWakes, 0, 0, Math.min(left, NAP_MS));
  setImmediate(deliver);
}

function forward(from: Socket, to: Socket, delayMs: number): void {
  from.on('data', (data: Buffer) => {
    if (held.push({ dueAt: performance.now() + delayMs, to, data }) === 1) deliver();
  });
  from.on('error', () => to.destroy()).on('close', () => to.destroy());
}

const commands = {
  /** Gives the proxy's port. */
  async start(port: number, roundTripMs: number): Promise<number> {
    const server = createServer({ noDelay: true }, (near) => {
      const far = connect({ host: '127.0.0.1', port, noDelay: true });
      forward(near, far, roundTripMs / 2);
      forward(far, near, roundTripMs / 2);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return (server.address() as AddressInfo).port;
  },
};

export type Distance = typeof commands;
serve(commands);
