import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseKey } from './parse-key.js';

test.for([
  ['abc', undefined, 'abc'],
  ['"abc"', undefined, 'abc'],
  ['"abc" , abc', 'abc', 'abc'],
  [undefined, ['abc', ' abc '], 'abc'],
  ['order 7:{x}', undefined, 'order 7:{x}'],
  ['"a,b\\"c"', undefined, 'a,b"c'],
  ['k'.repeat(255), undefined, 'k'.repeat(255)],
])('the header %j with the field %j is the key %j', ([header, field, key]) => {
  expect(parseKey(header, field)).toBe(key);
});

test.for([
  [''],
  ['""'],
  ['a, b'],
  ['a', 'b'],
  ['"a'],
  ['a"b'],
  ['é'],
  ['a\tb'],
  ['k'.repeat(256)],
  [undefined, { a: 1 }],
  [undefined, 7],
])('%j is malformed', ([header, field]) => {
  expect(parseKey(header, field)).toMatchObject({ code: 'token-malformed' });
});

test('a field of deeply nested lists is malformed, not a crash', () => {
  const field = JSON.parse('['.repeat(20_000) + ']'.repeat(20_000));
  expect(parseKey(undefined, field)).toMatchObject({ code: 'token-malformed' });
});

test('any printable key survives quoting', () => {
  fc.assert(
    fc.property(fc.string({ minLength: 1, maxLength: 255, size: 'max' }), (key) => {
      expect(parseKey(JSON.stringify(key))).toBe(key);
    }),
  );
});
