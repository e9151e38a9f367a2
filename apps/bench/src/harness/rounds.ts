export interface Plan {
  /** Rounds that are run first and thrown away. */
  warmUps: number;
  rounds: number;
}

export type Sampled<Contender, Sample> = Contender & { samples: Sample[] };

/**
 * Gives every contender one turn per round. The order rotates, and reverses each round, so that
 * no contender always runs first or after the same neighbour.
 */
export async function interleave<Contender extends object, Sample>(
  contenders: readonly Contender[],
  { warmUps, rounds }: Plan,
  turn: (contender: Contender) => Promise<Sample>,
): Promise<Sampled<Contender, Sample>[]> {
  const entries = contenders.map((contender) => ({ contender, samples: [] as Sample[] }));
  for (let round = 0; round < warmUps + rounds; round++) {
    const first = Math.floor(round / 2) % entries.length;
    const order = [...entries.slice(first), ...entries.slice(0, first)];
    for (const { contender, samples } of round % 2 ? order.reverse() : order) {
      const sample = await turn(contender);
      if (round >= warmUps) samples.push(sample);
    }
  }
  return entries.map(({ contender, samples }) => ({ ...contender, samples }));
}

/** Stops the benchmark if a contender did more or less work than it was asked for. */
export function checkRuns(name: string, runs: number, expected: number): void {
  if (runs !== expected) throw new Error(`${name}: the handler ran ${runs} times, not ${expected}.`);
}
