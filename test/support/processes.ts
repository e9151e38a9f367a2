import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';

const alive = new Set<ChildProcess>();
process.once('exit', () => alive.forEach((child) => child.kill('SIGKILL')));

/** Makes sure that the child does not outlive this process. */
export function adopt(child: ChildProcess) {
  alive.add(child);
  child.once('exit', () => alive.delete(child));
  return child;
}

export async function kill(child: ChildProcess) {
  if (!alive.has(child)) return;
  child.kill('SIGKILL');
  await once(child, 'exit');
}

/** Runs a TypeScript file in its own process, and waits for its first `process.send`. */
export async function startProcess(file: URL, env: Record<string, string | number> = {}) {
  const child = adopt(
    fork(file, {
      execArgv: ['--import=tsx', '--conditions=submit-once-source'],
      env: { ...process.env, ...env } as NodeJS.ProcessEnv,
    }),
  );
  const ready: any = await new Promise((resolve, reject) => {
    child.once('message', resolve);
    child.once('exit', (code) =>
      reject(new Error(`${file.pathname} exited with ${code} before it was ready`)),
    );
  });
  return {
    child,
    ready,
    kill: () => kill(child),
    freeze: () => child.kill('SIGSTOP'),
    thaw: () => child.kill('SIGCONT'),
  };
}
