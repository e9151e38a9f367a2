import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { adopt } from '../../test/support/processes.js';
import { until } from '../../test/support/until.js';

/** Starts the demo as `npm start` does, as the leader of a process group, with a temp folder of its own. */
export function spawnDemo(env: Record<string, string> = {}) {
  const temp = mkdtempSync(join(tmpdir(), 'submit-once-demo-'));
  const child = adopt(
    spawn(process.execPath, ['--import=tsx', '--conditions=submit-once-source', 'src/main.ts'], {
      cwd: join(import.meta.dirname, '../../apps/checkout'),
      env: { ...process.env, PORT: '0', REDIS_URL: '', DATA_DIR: '', TMPDIR: temp, ...env },
      detached: true,
    }),
  );
  let output = '';
  for (const stream of [child.stdout!, child.stderr!]) stream.on('data', (data) => (output += data));
  // The pipes close only when every process that inherited them has ended, the lab's included.
  const closed = once(child, 'close');

  return {
    temp,
    closed,
    output: () => output,
    pressCtrlC: () => process.kill(-child.pid!, 'SIGINT'),
    async stop() {
      child.kill();
      await closed;
      rmSync(temp, { recursive: true, force: true });
    },
  };
}

export async function startDemo(env: Record<string, string> = {}) {
  const demo = spawnDemo(env);
  const [url] = await until(() => {
    const address = /http:\/\/127\.0\.0\.1:\d+/.exec(demo.output());
    if (!address) throw new Error(demo.output());
    return address;
  });
  return { ...demo, url };
}
