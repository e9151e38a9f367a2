// Builds dist/esm and dist/cjs. With ESM alone, a CommonJS app would load a second copy of axios.
import { execSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';

/** @param {string} flags */
const compile = (flags) => execSync(`tsc -p tsconfig.build.json ${flags}`, { stdio: 'inherit' });

rmSync('dist', { recursive: true, force: true });
compile('--outDir dist/esm');
compile('--outDir dist/cjs --module commonjs --moduleResolution bundler --verbatimModuleSyntax false');
writeFileSync('dist/cjs/package.json', '{ "type": "commonjs", "sideEffects": false }\n');
