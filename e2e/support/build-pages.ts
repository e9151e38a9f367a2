import { execSync } from 'node:child_process';
import { join } from 'node:path';

const build = (folder: string, NODE_ENV: string) =>
  execSync(`npx vite build ${folder} --logLevel warn`, {
    cwd: join(import.meta.dirname, '../..'),
    env: { ...process.env, NODE_ENV },
    stdio: 'inherit',
  });

export default function buildPages() {
  build('apps/checkout', 'production');
  // Only React's development build doubles effects under StrictMode, and warns.
  build('e2e/workbench', 'development');
}
