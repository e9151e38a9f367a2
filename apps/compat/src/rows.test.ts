import { expect, test } from 'vitest';
import manifest from '../../../package.json' with { type: 'json' };
import { PEERS, ROWS } from './rows.js';

test('every peer is in the compatibility rows', () => {
  expect(PEERS.toSorted()).toEqual(Object.keys(manifest.peerDependencies).toSorted());
});

test.each(PEERS)('the rows hold the oldest and the newest of each range of %s, and no other', (peer) => {
  const ends = manifest.peerDependencies[peer]
    .split(' || ')
    .flatMap((range) => [range.replace('^', ''), /^\^(\d+)\./.exec(range)?.[1]]);
  expect(new Set(ROWS.map((row) => row.peers[peer]))).toEqual(new Set(ends));
});

test('a row runs on the oldest Node that engines claims', () => {
  expect(ROWS.map((row) => `>=${row.node.series}`)).toContain(manifest.engines.node);
});
