import { Cluster as Cluster5, Redis as Redis5 } from 'ioredis5';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { quiet } from '../../../../test/support/redis-server.js';
import { TOPOLOGIES } from '../../../../test/support/redis-topologies.js';
import type { Locks } from '../../../lock/src/index.js';
import { lockContract } from '../../../lock/test/contract.js';
import { hold, settled } from '../../../lock/test/holding.js';
import { redisLocks } from './redis-locks.js';

describe.each(Object.entries(TOPOLOGIES))('%s, with a keyPrefix, between ioredis 6 and 5', (_, start) => {
  let topology: Awaited<ReturnType<typeof start>>;
  let pair: [Locks, Locks];

  beforeAll(async () => {
    topology = await start();
    const { cluster, options } = topology.address;
    const keyPrefix = 'shop:';
    const old = quiet(cluster ? new Cluster5(cluster, { keyPrefix }) : new Redis5({ ...options, keyPrefix }));
    const current = topology.connect({ keyPrefix });
    await Promise.all([old.ping(), current.ping()]);
    pair = [redisLocks(current), redisLocks(old as any)];
    return () => old.disconnect();
  });
  afterAll(async () => {
    await Promise.all(pair.map((locks) => locks.close()));
    await topology.stop();
  });

  lockContract(() => pair);

  test('every key has the prefix and expires, and only fence counters outlive a lock', async () => {
    const masters = topology.address.cluster ? topology.servers : topology.servers.slice(0, 1);
    const stored = async () => {
      const found = [];
      for (const { admin } of masters) {
        for (const key of await admin.keys('*')) found.push({ key, ttl: await admin.pttl(key) });
      }
      return found;
    };
    const holder = await hold(pair[0], { name: 'item' });
    const waiter = pair[1].withLock({ name: 'item' }, () => {});
    await settled(pair[1], { name: 'item' });
    const whileHeld = await stored();
    expect(whileHeld.filter(({ key }) => key.endsWith('["item"]'))).toHaveLength(1);
    expect(whileHeld.filter(({ key, ttl }) => ttl === -1 || !key.startsWith('shop:'))).toEqual([]);
    await holder.release();
    await waiter;
    expect((await stored()).filter(({ key }) => !key.endsWith(':fence'))).toEqual([]);
  });
});
