import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalJson } from './canonical-json.js';
import { canonicalUrl } from './canonical-url.js';

const reversed = (value) =>
  Array.isArray(value)
    ? value.map(reversed)
    : value && typeof value === 'object'
      ? Object.fromEntries(
          Object.entries(value)
            .reverse()
            .map(([key, inner]) => [key, reversed(inner)]),
        )
      : value;

test('canonical JSON loses nothing, and ignores only the order of keys', () => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: 'binary' }), (value) => {
      expect(JSON.parse(canonicalJson(value))).toEqual(JSON.parse(JSON.stringify(value)));
      expect(canonicalJson(reversed(value))).toBe(canonicalJson(value));
    }),
    { numRuns: 500 },
  );
});

test.for([
  [JSON.parse('{"__proto__":{"a":1}}'), '{"__proto__":{"a":1}}'],
  [JSON.parse('{"toJSON":1,"constructor":2}'), '{"constructor":2,"toJSON":1}'],
  [{ a: undefined, b: [undefined] }, '{"b":[null]}'],
  [[new Date(0), 2n ** 64n, Infinity], '["1970-01-01T00:00:00.000Z",18446744073709551616,Infinity]'],
  [[new Map([['a', 1]]), new Set([2])], '[[["a",1]],[2]]'],
  [['\ud800', '"\\\n', 'é€😀'], '["\\ud800","\\"\\\\\\n","é€😀"]'],
  [undefined, 'null'],
])('canonical JSON of %o is %s', ([value, text]) => {
  expect(canonicalJson(value)).toBe(text);
});

test('a long list of rows with many different sets of keys is written whole', () => {
  const rows = Array.from({ length: 5000 }, (_, i) => ({
    a: i,
    [`b${i % 40}`]: { c: [i], [`d${i % 3}`]: 'é"' },
  }));
  expect(canonicalJson(reversed(rows))).toBe(JSON.stringify(rows));
});

test('canonical JSON takes any depth, and refuses a cycle', () => {
  const deep = '[{"a":'.repeat(100_000) + '1' + '}]'.repeat(100_000);
  expect(canonicalJson(JSON.parse(deep))).toBe(deep);
  const loop: any = {};
  loop.self = [loop];
  expect(() => canonicalJson(loop)).toThrow('contains itself');
});

test.for([
  ['/a', '/a'],
  ['/a?b=2&a=9&a=1', '/a?a=9&a=1&b=2'],
  ['/a?x=%FF&w', '/a?w&x=%FF'],
])('the canonical URL of %s is %s', ([url, canonical]) => {
  expect(canonicalUrl(url)).toBe(canonical);
});
