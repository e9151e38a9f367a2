import { join } from 'node:path';
import { startRedis } from '../../../../test/support/redis-server.js';
import { planFaults } from '../plan-faults.js';
import { audit, type LockAudit } from './audit.js';
import { FAULTS, type FaultKind } from './faults.js';
import { createFleet } from './fleet.js';
import { readLog } from './log.js';

export interface LockChaosReport extends LockAudit {
  seed: number;
  faults: Partial<Record<FaultKind, number>>;
}

const WORKERS = 3;
const ACQUISITIONS_PER_ROUND = 5000;

/**
 * Makes at least `acquisitions` acquisitions in several processes while faults hit them, then audits their
 * log. The seed fixes the faults and the calls, but not how they interleave. Rejects if a worker crashes, or
 * if the locks stall: the run has 90 s, and 10 ms more for each acquisition.
 */
export async function runLockChaos({
  seed,
  acquisitions,
}: {
  seed: number;
  acquisitions: number;
}): Promise<LockChaosReport> {
  const rounds = Math.ceil(acquisitions / ACQUISITIONS_PER_ROUND);
  const plan = planFaults(Object.keys(FAULTS) as FaultKind[], { seed, rounds, victims: WORKERS });
  const redis = await startRedis();
  const logFile = join(redis.dir, 'locks.log');
  const signal = AbortSignal.timeout(90_000 + 10 * acquisitions);
  const fleet = createFleet({ redisPort: redis.port, logFile, seed, signal });
  const faults: LockChaosReport['faults'] = {};
  try {
    const workers = [];
    while (workers.length < WORKERS) workers.push(await fleet.add());
    for (const [i, { kind, victim }] of plan.entries()) {
      await fleet.reach((acquisitions * i) / plan.length);
      await FAULTS[kind]({ victim: workers[victim]!, other: workers[(victim + 1) % WORKERS]!, logFile });
      faults[kind] = (faults[kind] ?? 0) + 1;
    }
    await fleet.reach(acquisitions);
    await Promise.all(workers.map((worker) => worker.finish()));
    return { seed, faults, ...audit(readLog(logFile)) };
  } finally {
    await fleet.stop();
    await redis.stop();
  }
}
