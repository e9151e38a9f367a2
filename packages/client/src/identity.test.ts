import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalJson } from '../../core/src/canonical-json.js';
import { identify, wordSum } from './identity.js';

const identityOf = (text, type = 'application/json') =>
  identify({ method: 'post', path: '/a', query: '', body: { text, type, bytes: [] } } as never);

test('order of keys and white space change neither the identity nor the word sum', () =>
  fc.assert(
    fc.asyncProperty(fc.jsonValue({ stringUnit: 'binary' }), async (value) => {
      const [loose, sorted] = [JSON.stringify(value, null, 2), canonicalJson(value)];
      expect([await identityOf(loose), wordSum(loose)]).toEqual([await identityOf(sorted), wordSum(sorted)]);
    }),
  ));

test('numbers that differ in their last digit are different bodies, however long or large', () => {
  const literal = fc.record({
    digits: fc.stringMatching(/^[1-9]\d{0,20}(\.\d{0,20})?$/),
    exponent: fc.option(fc.integer({ min: -500, max: 500 }), { freq: 2 }),
    e: fc.constantFrom('e', 'E'),
  });
  return fc.assert(
    fc.asyncProperty(literal, async ({ digits, exponent, e }) => {
      const endingIn = (last) => identityOf(`[${digits}${last}${exponent === null ? '' : e + exponent}]`);
      expect(await endingIn(2)).not.toBe(await endingIn(3));
    }),
    { numRuns: 2000 },
  );
});

test.each([
  ['[9007199254740992]', '[9007199254740993]'],
  ['[0.10000000000000000001]', '[0.10000000000000000002]'],
  ['[1e400]', '[2e400]'],
  ['{"v": 1.10}', '{"v": 1.1}'],
  ['1E2', '100'],
  ['[0,-0]', '[0,0]'],
  ['[1]', '["n1"]'],
  ['[1e400]', '["n1e400"]'],
  ['[1,1e400]', '["n1",1e400]'],
  ['{"__proto__":1}', '{"__proto__":2}'],
  ['\ud800', '\ud801'],
])('%j and %j are different bodies', async (one, other) => {
  expect(await identityOf(one)).not.toBe(await identityOf(other));
});

test('an escape in a string does not change the identity', async () => {
  expect(await identityOf('{"n":"\\u00e9123"}')).toBe(await identityOf('{"n":"é123"}'));
});

test.each([
  ['10,000 levels', '['.repeat(10_000) + ']'.repeat(10_000)],
  ['a million escapes', JSON.stringify(['"'.repeat(1_000_000)])],
  ['long runs of space and digits', `[${' '.repeat(500_000)}"${',1'.repeat(500_000)}"]`],
  ['an unclosed string', '"' + '\\"'.repeat(500_000)],
])('a body with %s has a steady identity', async (_, text) => {
  expect(await identityOf(text)).toBe(await identityOf(text));
});
