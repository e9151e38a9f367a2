import fc from 'fast-check';

/** Rounds in which every kind of fault comes once, in a seeded order and to a seeded victim. */
export function planFaults<Kind>(
  kinds: Kind[],
  { seed, rounds, victims }: { seed: number; rounds: number; victims: number },
): { kind: Kind; victim: number }[] {
  const order = fc
    .sample(fc.shuffledSubarray(kinds, { minLength: kinds.length }), { seed, numRuns: rounds })
    .flat();
  const picks = fc.sample(fc.nat(victims - 1), { seed, numRuns: order.length });
  return order.map((kind, i) => ({ kind, victim: picks[i]! }));
}
