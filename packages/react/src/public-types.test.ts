import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';

test('the types accept right use, and refuse wrong use', { timeout: 120_000 }, () => {
  const { status, stdout } = spawnSync('npx tsc -p packages/react/test', { shell: true, encoding: 'utf8' });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});
