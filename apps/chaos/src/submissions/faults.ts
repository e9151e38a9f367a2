import { setTimeout as sleep } from 'node:timers/promises';
import { startRedis } from '../../../../test/support/redis-server.js';
import { until } from '../../../../test/support/until.js';
import type { Fleet, Server } from './fleet.js';

export type Fault = (victim: Server, fleet: Fleet) => Promise<void>;

// How much of Redis's recent past a restore or a failover loses.
const LOST_MS = 500;

export const SERVER_FAULTS: Record<string, Fault> = {
  'server killed': (victim) => victim.restart(),

  async 'server frozen past its lease'({ process }, { leaseMs }) {
    process.freeze();
    await sleep(leaseMs * 1.5);
    process.thaw();
  },

  async 'connections cut'({ front }) {
    front.cut();
  },

  'answer cut': ({ front }) => front.loseReplyTo(/POST \/pay/),
};

export const REDIS_FAULTS: Record<string, Fault> = {
  async 'Redis replies cut'(_, { link }) {
    await link.loseReplyTo(/"claim"/);
    await link.loseReplyTo(/"finish"/);
  },

  async 'Redis restarted from an old snapshot'(_, { master }) {
    await master.admin.save();
    await sleep(LOST_MS);
    await master.restart();
  },

  async 'Redis failed over to a lagging replica'(_, fleet) {
    const old = fleet.master;
    const replica = await startRedis();
    await replica.admin.replicaof('127.0.0.1', old.port);
    await until(async () => (await replica.admin.info('replication')).includes('link_status:up'));
    await sleep(LOST_MS);
    // It is cut off first, and promoted only later.
    await replica.admin.replicaof('127.0.0.1', replica.port);
    await sleep(LOST_MS);
    await old.stop();
    await replica.admin.replicaof('NO', 'ONE');
    fleet.master = replica;
    fleet.link.retarget(replica.port);
  },
};
