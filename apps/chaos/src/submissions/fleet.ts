import { startProcess } from '../../../../test/support/processes.js';
import { startRedis, type RedisServer } from '../../../../test/support/redis-server.js';
import { startProxy } from '../../../../test/support/tcp-proxy.js';

export interface ServerSettings {
  redisPort: number;
  providerUrl: string;
  leaseMs: number;
  rollbackCheck: boolean;
  recover: boolean;
}

type Proxy = Awaited<ReturnType<typeof startProxy>>;
type Process = Awaited<ReturnType<typeof startProcess>>;

/** An app server. Clients reach it through `front`, which outlives its restarts. */
export interface Server {
  front: Proxy;
  process: Process;
  restart(): Promise<void>;
}

/** Two app servers and a Redis master. The servers reach it through `link`, as through a primary endpoint. */
export interface Fleet {
  servers: Server[];
  master: RedisServer;
  link: Proxy;
  leaseMs: number;
  stop(): Promise<void>;
}

async function startServer(settings: ServerSettings): Promise<Server> {
  const spawn = (): Promise<Process> =>
    startProcess(new URL('server.ts', import.meta.url), { SETTINGS: JSON.stringify(settings) });
  const first = await spawn();
  const server: Server = {
    process: first,
    front: await startProxy(first.ready as number),
    async restart() {
      await server.process.kill();
      server.process = await spawn();
      server.front.retarget(server.process.ready as number);
    },
  };
  return server;
}

export async function startFleet(settings: Omit<ServerSettings, 'redisPort'>): Promise<Fleet> {
  const master = await startRedis();
  const link = await startProxy(master.port);
  const servers = await Promise.all([1, 2].map(() => startServer({ ...settings, redisPort: link.port })));
  const fleet: Fleet = {
    servers,
    master,
    link,
    leaseMs: settings.leaseMs,
    async stop() {
      await Promise.all(servers.flatMap((server) => [server.process.kill(), server.front.stop()]));
      await Promise.all([link.stop(), fleet.master.stop()]);
    },
  };
  return fleet;
}
