import { build, type BuildOptions } from 'esbuild';
import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { BENCH, ROOT, STAGE } from './places.js';

/** A folder of {@link STAGE}, in which the name `submit-once` leads to one copy of the built package. */
export type Build = 'as-shipped' | 'without-dictionary-mode';

const DICTIONARY_MODE = 'dist/esm/express/src/dictionary-mode.js';

async function stageBuild(name: Build): Promise<string> {
  const copy = join(STAGE, name, 'node_modules/submit-once');
  mkdirSync(copy, { recursive: true });
  for (const part of ['package.json', 'dist/esm'])
    cpSync(join(ROOT, part), join(copy, part), { recursive: true });
  // Compiled ahead, so that no TypeScript loader or source map slows the measured processes.
  const sources = join(BENCH, 'src/processes');
  await build({
    entryPoints: readdirSync(sources).map((file) => join(sources, file)),
    outdir: join(STAGE, name),
    bundle: true,
    splitting: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
  });
  return copy;
}

export async function stage(): Promise<void> {
  rmSync(STAGE, { recursive: true, force: true });
  await stageBuild('as-shipped');
  const trick = join(await stageBuild('without-dictionary-mode'), DICTIONARY_MODE);
  const names = Object.keys((await import(pathToFileURL(trick).href)) as object);
  writeFileSync(trick, names.map((name) => `export const ${name} = (object) => object;\n`).join(''));
}

/** A minified production bundle of a file in src/browser, on the built package. */
export async function bundleForBrowser(file: string, options: BuildOptions = {}): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [join(BENCH, 'src/browser', file)],
    bundle: true,
    minify: true,
    format: 'esm',
    define: { 'process.env.NODE_ENV': '"production"' },
    ...options,
    write: false,
  });
  return outputFiles[0]!.text;
}
