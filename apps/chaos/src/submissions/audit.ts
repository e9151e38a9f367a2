import type { Told } from './intents.js';
import type { Effect } from './provider.js';

export interface Audit {
  intents: number;
  sends: number;
  paid: number;
  /** Intents with more than one line in the log. */
  doubleRuns: number;
  /** Intents that were shown a receipt which the log does not hold for them. */
  falseSuccesses: number;
  /** Intents that were charged, and told that their token was unspent. */
  falseFailures: number;
  /** Intents that ended on `outcome-unknown` or `token-invalid`. */
  unknowns: number;
}

/** Compares what people were told with what the provider's log says. */
export function audit(people: Told[], effects: Effect[]): Audit {
  const charged = new Map<number, number[]>();
  for (const { intent, receipt } of effects) charged.set(intent, [...(charged.get(intent) ?? []), receipt]);
  const count = (holds: (told: Told, logged: number[]) => boolean): number =>
    people.filter((told) => holds(told, charged.get(told.intent) ?? [])).length;

  return {
    intents: people.length,
    sends: people.reduce((sum, { sends }) => sum + sends, 0),
    paid: count(({ receipts }) => receipts.length > 0),
    doubleRuns: count((_, logged) => logged.length > 1),
    falseSuccesses: count(({ receipts }, logged) =>
      receipts.some(({ receipt }) => !logged.includes(receipt)),
    ),
    falseFailures: count(({ last }, logged) => last === 'unspent' && logged.length > 0),
    unknowns: count(({ receipts, last }) => receipts.length === 0 && last !== 'unspent'),
  };
}
