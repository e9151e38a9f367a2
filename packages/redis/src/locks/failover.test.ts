import { expect, onTestFinished, test } from 'vitest';
import { startCluster, startSentinel } from '../../../../test/support/redis-topologies.js';
import { startProxy } from '../../../../test/support/tcp-proxy.js';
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

test.each([
  ['drops the node', {}],
  ['reconnects to the node', { clusterNodeRetryStrategy: () => 10 }],
])('a lost reply to release is no false alarm in a Cluster client that %s', async (_, options) => {
  const topology = await startCluster();
  onTestFinished(() => topology.stop());
  const proxies = await Promise.all(topology.servers.map(({ port }) => startProxy(port)));
  const natMap = Object.fromEntries(
    proxies.map(({ port }, i) => [`127.0.0.1:${topology.servers[i].port}`, { host: '127.0.0.1', port }]),
  );
  onTestFinished(async () => {
    await Promise.all(proxies.map((proxy) => proxy.stop()));
  });
  const holder = await hold(redisLocks(topology.connect({ natMap, ...options })), { name: 'item' });
  const lost = Promise.any(proxies.map((proxy) => proxy.loseReplyTo(/release/)));
  await holder.release();
  await lost;
  expect(holder.signal.aborted).toBe(false);
});
