import { expect, onTestFinished, test } from 'vitest';
import { startCluster, startSentinel } from '../../../../test/support/redis-topologies.js';
import { until } from '../../../../test/support/until.js';
import { hold } from '../../../lock/test/holding.js';
import { redisLocks } from './redis-locks.js';

test.each([
  ['Sentinel', startSentinel],
  ['Cluster', () => startCluster({ replicas: true })],
])(
  'after %s fails over to a replica that never saw the lock, fences grow and the holder is told',
  async (_, start) => {
    const topology = await start();
    const locks = redisLocks(topology.connect());
    onTestFinished(async () => {
      await locks.close();
      await topology.stop();
    });
    const options = { name: 'item', leaseMs: 600_000 };
    const holder = await hold(locks, options);

    const replicaOffset = topology.address.cluster ? 3 : 1;
    const counts = await Promise.all(
      topology.servers.slice(0, replicaOffset).map(({ admin }) => admin.dbsize()),
    );
    const index = counts.findIndex((count) => count > 0);
    const [master, replica] = [topology.servers[index], topology.servers[index + replicaOffset]];
    await master.kill();
    await until(async () => (await replica.admin.info('replication')).includes('role:master'));
    // What a replica that lagged would hold.
    await replica.admin.flushall();

    const next = await until(() => locks.withLock(options, ({ fence }) => fence));
    expect(next).toBeGreaterThan(holder.fence);
    await expect(holder.release()).rejects.toMatchObject({ code: 'lock-lost' });
    expect(await Promise.all([1, 2].map((n) => locks.withLock(options, () => n)))).toEqual([1, 2]);
  },
  90_000,
);
