import fc from 'fast-check';
import { expect, test } from 'vitest';
import { againstBestPeer, verdictOf, type Comparison, type Series } from './measure.js';
import { order } from './payloads.js';
import { checkRuns, interleave } from './rounds.js';
import { minus, spread } from './statistics.js';

test('a spread is the median and the middle half, and pairing cancels a slow round', () => {
  expect(spread([50, 10, 40, 20, 30])).toBe('30 (20 to 40)');
  expect(spread(minus([105, 905, 115], [100, 900, 110]))).toBe('5 (5 to 5)');
});

test('every contender has one turn a round, in a changing order, and warm-ups are dropped', async () => {
  let turns = '';
  const results = await interleave(
    [{ name: 'a' }, { name: 'b' }, { name: 'c' }],
    { warmUps: 1, rounds: 3 },
    async ({ name }) => {
      turns += name;
      return Math.ceil(turns.length / 3);
    },
  );
  expect(turns).toBe('abc' + 'cba' + 'bca' + 'acb');
  expect(results).toEqual(['a', 'b', 'c'].map((name) => ({ name, samples: [2, 3, 4] })));
});

test('a contender that skips or repeats work stops the run', () => {
  expect(() => checkRuns('a', 9, 10)).toThrow('ran 9 times');
  expect(() => checkRuns('a', 11, 10)).toThrow('ran 11 times');
});

test('the best peer is the best median among the peers, in the direction that counts', () => {
  const series: Series[] = [
    { name: 'ours', role: 'ours', values: [4] },
    { name: 'bare', role: 'base', values: [0] },
    { name: 'lucky once', role: 'peer', values: [1, 20, 20] },
    { name: 'steady', role: 'peer', values: [10, 10, 10] },
  ];
  expect(againstBestPeer(series, 'ours')).toMatchObject({ ours: 4, peer: 10, peerName: 'steady' });
  expect(againstBestPeer(series, 'ours', 'higher')).toMatchObject({ peer: 20 });
});

test.each([
  [{ ours: 5, peer: 10, better: 'lower', target: { ratio: 0.5 } }, 'met'],
  [{ ours: 5.01, peer: 10, better: 'lower', target: { ratio: 0.5 } }, 'missed'],
  [{ ours: 1, peer: 10, better: 'lower', target: { ratio: 0.5, holds: false } }, 'missed'],
  [{ ours: 14, peer: 10, better: 'higher', target: { ratio: 1.5 } }, 'missed'],
  [{ ours: 5, peer: -1, better: 'lower', target: { ratio: 0.5 } }, 'too noisy'],
])('%j is %s', (comparison, verdict) => {
  expect(verdictOf(comparison as Comparison)).toBe(verdict);
});

test('an order has exactly the size that was asked for', () => {
  fc.assert(
    fc.property(fc.integer({ min: 70, max: 20_000 }), fc.nat(999_999_999), (bytes, serial) => {
      expect(JSON.stringify(order(bytes, serial))).toHaveLength(bytes);
    }),
  );
});
