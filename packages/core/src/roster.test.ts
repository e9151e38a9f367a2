import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Roster } from './roster.js';

test.for([1, 2 ** 32 - 10])('a roster behaves as a Map does, with serials from %i', (first) =>
  fc.assert(
    fc.property(fc.array(fc.option(fc.nat(30)), { size: 'medium' }), (steps) => {
      const [roster, map] = [new Roster(), new Map()];
      let next = first;
      for (const leaving of steps) {
        if (leaving !== null && leaving % 2) {
          roster.delete(first + (leaving >> 1));
          map.delete(first + (leaving >> 1));
        } else {
          roster.add(next, `item ${next}`);
          map.set(next, `item ${next++}`);
        }
        expect([roster.size, roster.values(), roster.get(first)]).toEqual([
          map.size,
          [...map.values()],
          map.get(first),
        ]);
      }
    }),
  ),
);
