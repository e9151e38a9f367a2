import express, { type Express } from 'express';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { listen } from '../../../../test/support/listen.js';

export const jsonApp = (): Express => express().use(express.json({ limit: '2mb' }));

/** Serves on loopback, and keeps connections open between a contender's turns. */
export async function open(app: Express): Promise<number> {
  const { server, port } = await listen(app);
  server.keepAliveTimeout = 0;
  return port;
}

export interface Usage {
  /** Handler runs so far. */
  runs: number;
  /** User and system CPU time of all this process's threads so far, in µs. */
  cpu: number;
}

/** Reads the counters, after the writes that trail the last answers have reached Redis. */
export async function usage(runs: () => number, redis?: { ping(): Promise<unknown> }): Promise<Usage> {
  await nextTurn();
  await redis?.ping();
  const { user, system } = process.cpuUsage();
  return { runs: runs(), cpu: user + system };
}
