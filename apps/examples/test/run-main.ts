import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** Runs an example's npm script to its end, and gives what it printed. */
export async function runMain(script: string) {
  const cwd = new URL('..', import.meta.url);
  // The caller's own Redis and proxy are no part of a test.
  const env = { ...process.env, REDIS_URL: '', no_proxy: '127.0.0.1', NO_PROXY: '127.0.0.1' };
  return (await promisify(execFile)('npm', ['run', '--silent', script], { cwd, env })).stdout;
}
