import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** Runs an example's npm script to its end, and gives what it printed. */
export async function runMain(script: string) {
  const cwd = new URL('..', import.meta.url);
  return (await promisify(execFile)('npm', ['run', '--silent', script], { cwd })).stdout;
}
