import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { planFaults } from '../plan-faults.js';
import { audit, type Audit } from './audit.js';
import { REDIS_FAULTS, SERVER_FAULTS, type Fault } from './faults.js';
import { startFleet } from './fleet.js';
import { planIntent, playIntent, type Told } from './intents.js';
import { readEffects, startProvider } from './provider.js';

export interface Report extends Audit {
  faults: Record<string, number>;
}

export interface Scenario {
  faults: Record<string, Fault>;
  rollbackCheck: boolean;
  /** The route has `recover`, the provider is keyed on the submission id, and people insist. */
  recover: boolean;
  passes(report: Report): boolean;
}

const isHonest = (report: Report): boolean =>
  report.doubleRuns + report.falseSuccesses + report.falseFailures === 0;
const ALL_FAULTS = { ...SERVER_FAULTS, ...REDIS_FAULTS };

export const SCENARIOS = {
  'every fault, and a provider that charges on every call': {
    faults: ALL_FAULTS,
    rollbackCheck: true,
    recover: false,
    passes: isHonest,
  },
  'server faults, with recover and a keyed provider': {
    faults: SERVER_FAULTS,
    rollbackCheck: true,
    recover: true,
    passes: (report) => isHonest(report) && report.paid === report.intents,
  },
  'control: every fault with the rollback check off, which must run some intents twice': {
    faults: ALL_FAULTS,
    rollbackCheck: false,
    recover: false,
    passes: (report) => report.doubleRuns > 0,
  },
} satisfies Record<string, Scenario>;

const PEOPLE_AT_ONCE = 200;
const INTENTS_PER_ROUND = 2000;
const CALM_MS = 700;

/**
 * Plays at least `intents` intents, and goes on until every planned fault has struck. The seed fixes the
 * intents and the faults, but not how they interleave. The run has 2 minutes, and 30 ms more per intent.
 */
export async function runSubmissionChaos(scenario: Scenario, seed: number, intents: number): Promise<Report> {
  const { rollbackCheck, recover } = scenario;
  const signal = AbortSignal.timeout(120_000 + 30 * intents);
  const dir = mkdtempSync(join(tmpdir(), 'submit-once-chaos-'));
  const logFile = join(dir, 'effects.log');
  const provider = await startProvider(logFile, recover);
  const fleet = await startFleet({ providerUrl: provider.url, leaseMs: 1000, rollbackCheck, recover });
  const setting = { ports: fleet.servers.map(({ front }) => front.port), insists: recover, signal };
  const plan = planFaults(Object.keys(scenario.faults), {
    seed,
    rounds: Math.ceil(intents / INTENTS_PER_ROUND),
    victims: 2,
  });

  const people: Told[] = [];
  const faults: Report['faults'] = {};
  let started = 0;
  let isStriking = true;

  async function strike(): Promise<void> {
    for (const [i, { kind, victim }] of plan.entries()) {
      do await sleep(CALM_MS, undefined, { signal });
      while (started < (intents * i) / plan.length);
      await scenario.faults[kind]!(fleet.servers[victim]!, fleet);
      faults[kind] = (faults[kind] ?? 0) + 1;
    }
    isStriking = false;
  }

  async function person(): Promise<void> {
    while (started < intents || isStriking) {
      signal.throwIfAborted();
      const intent = started++;
      people.push(await playIntent(intent, planIntent(seed, intent), setting));
    }
  }

  try {
    await Promise.all([strike(), ...Array.from({ length: PEOPLE_AT_ONCE }, person)]);
    return { ...audit(people, readEffects(logFile)), faults };
  } finally {
    await fleet.stop();
    await provider.stop();
    rmSync(dir, { recursive: true });
  }
}
