import { expect, onTestFinished, test } from 'vitest';
import { startCluster } from '../../../../test/support/redis-topologies.js';
import { lockId } from '../../../lock/src/lock-id.js';
import { fenceKey, tagOf } from './keys.js';
import { openRedisStore } from './redis-locks.js';

test('a holder can renew while its slot is half moved to another node', { timeout: 60_000 }, async () => {
  const cluster = await startCluster();
  onTestFinished(cluster.stop);
  const store = openRedisStore(cluster.connect(), { onTurn() {}, onMissed() {} });
  const lock = lockId('item', [1]);
  await store.acquire(lock, 1, 60_000, false);

  const fences = fenceKey(tagOf(lock, true));
  const sizes = await Promise.all(cluster.servers.map(({ admin }) => admin.dbsize()));
  const [from, to] = [sizes.indexOf(2), sizes.indexOf(0)].map((at) => cluster.servers[at]);
  const slot = await from.admin.cluster('KEYSLOT', fences);
  await to.admin.cluster('SETSLOT', slot, 'IMPORTING', await from.admin.cluster('MYID'));
  await from.admin.cluster('SETSLOT', slot, 'MIGRATING', await to.admin.cluster('MYID'));
  await from.admin.call('MIGRATE', '127.0.0.1', to.port, fences, 0, 10_000);

  expect(await store.renew(lock, 1, 60_000)).toBe(true);
});
