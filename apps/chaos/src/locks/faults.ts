import { setTimeout as sleep } from 'node:timers/promises';
import { LEASE_MS, type Worker } from './fleet.js';
import { append, clock } from './log.js';

interface Scene {
  victim: Worker;
  other: Worker;
  logFile: string;
}

async function kill({ victim, logFile }: Scene): Promise<void> {
  append(logFile, { type: 'killed', pid: victim.process.child.pid! });
  await victim.replace();
}

async function freeze({ victim, logFile }: Scene, ms: number): Promise<void> {
  const since = clock();
  victim.process.freeze();
  await sleep(ms);
  victim.process.thaw();
  append(logFile, { type: 'paused', pid: victim.process.child.pid!, since });
}

/** Every caller soon picks the key that `other` lingers on, so the victim then has waiters in that line. */
async function lineUp({ other }: Scene): Promise<void> {
  await other.linger();
  await sleep(LEASE_MS);
}

async function loseReplies({ victim }: Scene): Promise<void> {
  for (const step of [/acquire/, /release/, /acquire/, /release/]) {
    await Promise.race([victim.proxy.loseReplyTo(step), sleep(3 * LEASE_MS, undefined, { ref: false })]);
  }
}

export const FAULTS = {
  async holderKilled(scene) {
    await scene.victim.linger();
    await kill(scene);
  },
  async waiterKilled(scene) {
    await lineUp(scene);
    await kill(scene);
  },
  async holderFrozen(scene) {
    await scene.victim.linger();
    await freeze(scene, 1.7 * LEASE_MS);
  },
  async waiterFrozen(scene) {
    await lineUp(scene);
    await freeze(scene, 2 * LEASE_MS);
  },
  async holderCutOff({ victim }) {
    await victim.linger();
    victim.proxy.silence();
    await sleep(2 * LEASE_MS);
    victim.proxy.resume();
  },
  repliesLost: loseReplies,
  async connectionsCut({ victim }) {
    victim.proxy.cut();
  },
} satisfies Record<string, (scene: Scene) => Promise<void>>;

export type FaultKind = keyof typeof FAULTS;
