import type { RedisServer } from '../../../../test/support/redis-server.js';
import { sum } from './statistics.js';

export { startCluster, startSingle } from '../../../../test/support/redis-topologies.js';

export interface Topology {
  servers: RedisServer[];
}

async function total(
  { servers }: Topology,
  section: string,
  read: (field: (name: string) => number) => number,
): Promise<number> {
  const texts = await Promise.all(servers.map(({ admin }) => admin.info(section)));
  return sum(texts.map((text) => read((name) => Number(new RegExp(`^${name}:(.+)$`, 'm').exec(text)![1]))));
}

/** User and system CPU time of every Redis process so far, in µs. */
export const redisCpu = (redis: Topology): Promise<number> =>
  total(redis, 'cpu', (field) => (field('used_cpu_user') + field('used_cpu_sys')) * 1e6);

/** Bytes that Redis has allocated, less its clients' buffers. */
export const redisMemory = (redis: Topology): Promise<number> =>
  total(redis, 'memory', (field) => field('used_memory') - field('mem_clients_normal'));

export const portsOf = ({ servers }: Topology): number[] => servers.map(({ port }) => port);
