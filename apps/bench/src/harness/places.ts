import { join } from 'node:path';

export const BENCH = join(import.meta.dirname, '../..');
export const ROOT = join(BENCH, '../..');
/** Compiled child processes, and the copies of the package that they load. */
export const STAGE = join(BENCH, 'dist');

/** The Node binary that runs the measured Express servers. */
export const SERVER_NODE = process.env['BENCH_NODE'] ?? process.execPath;
