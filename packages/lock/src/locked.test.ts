import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { locked, memoryLocks } from './index.js';

const root = fileURLToPath(new URL('../../..', import.meta.url));
const node = (...args: string[]) =>
  promisify(execFile)(process.execPath, args, { cwd: root }).catch((error) => {
    throw new Error(error.stdout + error.stderr);
  });

test.each([
  ['standard decorators', []],
  ['experimentalDecorators', ['--experimentalDecorators', '--emitDecoratorMetadata']],
])('with %s, methods type-check, take turns and keep their `this`', async (_, flags) => {
  const out = mkdtempSync(join(tmpdir(), 'submit-once-decorators-'));
  onTestFinished(() => rmSync(out, { recursive: true }));
  writeFileSync(join(out, 'package.json'), '{ "type": "module" }');
  await node(
    'node_modules/typescript/bin/tsc',
    'packages/lock/test/decorated-shop.ts',
    ...'--ignoreConfig --strict --skipLibCheck --target es2022 --module nodenext --types node'.split(' '),
    '--rootDir',
    'packages',
    '--outDir',
    out,
    ...flags,
  );
  expect(JSON.parse((await node(join(out, 'lock/test/decorated-shop.js'))).stdout)).toEqual({
    results: ['ring in eu', true, 3, 'TypeError'],
    steps: ['compose in', 'compose out', 'transfer in', 'transfer out'],
    name: 'compose',
  });
});

test('the wrapper inherits what other decorators put on the method', () => {
  const method = Object.assign(async () => {}, { roles: ['admin'] });
  expect(locked(memoryLocks(), { name: 'n' })({}, 'method', { value: method }).value!.roles).toEqual([
    'admin',
  ]);
});

test('a key function that returns nothing is an error, not a lock on the whole name', async () => {
  const decorate = locked(memoryLocks(), { name: 'n', key: (() => {}) as any });
  await expect(decorate(async () => {}, { kind: 'method' } as any)()).rejects.toThrow('undefined');
});

test('a wrong option or target throws when the class is defined', () => {
  expect(() => locked(undefined as any, { name: 'n' })).toThrow('"locks"');
  expect(() => locked(memoryLocks(), { name: 'n', key: ['a'] as any })).toThrow('"key"');
  const decorate = locked(memoryLocks(), { name: 'n' });
  expect(() => decorate(async () => {}, { kind: 'getter' } as any)).toThrow('only on a method');
  expect(() => decorate({}, 'field', undefined as any)).toThrow('only on a method');
});
