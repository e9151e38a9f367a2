import { expect, inject, test } from 'vitest';
import { tool } from '../src/pack.js';
import { run } from '../src/run.js';

const { source, tarball } = inject('packed');

test('publint finds nothing', async () => {
  expect(await run(source, [tool('publint'), 'run', tarball, '--strict'])).toContain('All good');
});

test('are-the-types-wrong finds nothing', async () => {
  expect(await run(source, [tool('attw'), tarball])).toContain('No problems found');
});

test('the browser entries are within their size limit', async () => {
  const sizes = JSON.parse(await run(source, [tool('size-limit'), '--json']));
  expect(new Set(sizes.map((size: { passed: boolean }) => size.passed))).toEqual(new Set([true]));
});

test('the tarball holds the build and its papers, and no tests', async () => {
  const files = (await run(source, ['tar', '-tzf', tarball])).split('\n');
  const others = files.filter((file) => !file.startsWith('package/dist/') || /[./]test[./]/.test(file));
  expect(others.toSorted()).toEqual(['package/LICENSE', 'package/README.md', 'package/package.json']);
});
