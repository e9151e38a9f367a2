import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from './pack.js';
import { run } from './run.js';

const CACHE = process.env['COMPAT_CACHE'] ?? join(homedir(), '.cache/submit-once/programs');

const CONDA_PACKAGES = { node: 'nodejs', 'redis-server': 'redis-server', 'valkey-server': 'valkey-server' };

export interface Wanted {
  program: keyof typeof CONDA_PACKAGES;
  /** Any copy whose version starts with these numbers will do. */
  series: string;
  /** What to install from conda-forge if there is none. */
  build: string;
}

export interface Found {
  path: string;
  version: string;
}

async function versionOf(path: string): Promise<string | undefined> {
  const printed = await run(ROOT, [path, '--version']).catch(() => '');
  return /v=?(\d+\.\d+\.\d+)/.exec(printed)?.[1];
}

/** Looks in COMPAT_PROGRAMS, on PATH and in the cache, and then asks micromamba. Gives the reason if all fail. */
export async function findProgram({ program, series, build }: Wanted): Promise<Found | string> {
  const prefix = join(CACHE, `${CONDA_PACKAGES[program]}-${build}`);
  const cached = join(prefix, 'bin', program);
  const named = (process.env['COMPAT_PROGRAMS'] ?? '').split(':').filter((path) => path.endsWith(program));

  for (const path of [...named, program, cached]) {
    const version = await versionOf(path);
    if (version && `${version}.`.startsWith(`${series}.`)) return { path, version };
  }
  if (!(await run(ROOT, ['micromamba', '--version']).catch(() => ''))) {
    return `no ${program} ${series}, and no micromamba to install it`;
  }

  const spec = `${CONDA_PACKAGES[program]}=${build}`;
  await run(ROOT, [
    'micromamba',
    'create',
    '-y',
    '-p',
    prefix,
    '--override-channels',
    '-c',
    'conda-forge',
    spec,
  ])
    // The row is reported as not run, and this says why.
    .catch((error: Error) => console.error(error.message));
  return existsSync(cached) ? { path: cached, version: build } : `micromamba could not install ${spec}`;
}
