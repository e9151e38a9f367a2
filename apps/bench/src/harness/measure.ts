import type { Plan } from './rounds.js';
import { median } from './statistics.js';

/** What a measure is given. */
export interface Bench {
  /** `full` in a real run, `quick` in a smoke run. */
  pick: <T>(full: T, quick: T) => T;
  /** The given plan, unless `--quick` or `--rounds` changes it. */
  plan: (full: Plan) => Plan;
  /** Stops something when the measure ends, however it ends. */
  own: <Thing extends { stop(): unknown }>(thing: Thing) => Thing;
}

export interface Table {
  caption: string;
  head: string[];
  rows: string[][];
}

/** One line of the summary, and one bar of the chart. */
export interface Comparison {
  label: string;
  unit: string;
  ours: number;
  peer: number;
  peerName: string;
  better: 'lower' | 'higher';
  /** Absent from a line that is only reported. */
  target?: {
    /** The ratio to the peer that is just good enough. */
    ratio: number;
    /** Another condition, or the target in its own unit. */
    note?: string;
    /** Whether that other condition holds. */
    holds?: boolean;
  };
}

export interface Findings {
  tables: Table[];
  comparisons: Comparison[];
}

export type Measure = (bench: Bench) => Promise<Findings>;

/** Only a `peer` can be the best peer. A `reference` is shown for context. */
export type Role = 'base' | 'ours' | 'peer' | 'reference';

export interface Series {
  name: string;
  role: Role;
  values: number[];
}

/** Sets the median of the series named `ours` beside the best median among the peers. */
export function againstBestPeer(
  series: readonly Series[],
  ours: string,
  better: Comparison['better'] = 'lower',
): Pick<Comparison, 'ours' | 'peer' | 'peerName' | 'better'> {
  const peers = series
    .filter(({ role }) => role === 'peer')
    .sort((a, b) => median(a.values) - median(b.values));
  const best = peers.at(better === 'lower' ? 0 : -1)!;
  const { values } = series.find(({ name }) => name === ours)!;
  return { ours: median(values), peer: median(best.values), peerName: best.name, better };
}

export const ratioOf = ({ ours, peer }: Comparison): number => ours / peer;

export function verdictOf(comparison: Comparison): 'met' | 'missed' | 'too noisy' | '' {
  const { target, better, peer } = comparison;
  // A peer cannot cost less than nothing; where it seems to, the ratio means nothing.
  if (peer <= 0) return 'too noisy';
  if (!target) return '';
  const ratio = ratioOf(comparison);
  const reached = better === 'lower' ? ratio <= target.ratio : ratio >= target.ratio;
  return reached && target.holds !== false ? 'met' : 'missed';
}
