// An Express server whose POST /pay is guarded by one contender.
import { Redis } from 'ioredis';
import { GUARDS } from '../contenders/guards.js';
import { serve } from '../harness/commands.js';
import { ANSWER_BYTES, order } from '../harness/payloads.js';
import { jsonApp, open, usage } from '../harness/serving.js';

export interface ServerSetup {
  guard: keyof typeof GUARDS;
  client: 'ioredis' | 'auto-pipelined ioredis' | 'node-redis';
  awaitsStore?: boolean;
}

let runs = 0;
let ioredis: Redis | undefined;

const commands = {
  /** Gives the server's port. With `page`, it serves that HTML too. */
  async start(
    { guard, client, awaitsStore = true }: ServerSetup,
    port: number,
    page?: string,
  ): Promise<number> {
    if (client !== 'node-redis') {
      ioredis = new Redis({ host: '127.0.0.1', port, enableAutoPipelining: client !== 'ioredis' });
    }
    const answer = order(ANSWER_BYTES);
    const pay = (): object => ({ ...answer, reference: String(++runs).padStart(9, '0') });
    const app = jsonApp();
    await (await GUARDS[guard]()).mount({ app, pay, port, ioredis, awaitsStore });
    if (page) {
      // Cross-origin isolation gives the page its finest clock.
      const isolation = {
        'Cross-Origin-Opener-Policy': 'same-origin',
        'Cross-Origin-Embedder-Policy': 'require-corp',
      };
      app.get('/', (_req, res) => void res.set(isolation).send(page));
      app.post('/unguarded', (_req, res) => void res.status(201).json(pay()));
    }
    return open(app);
  },

  usage: () => usage(() => runs, ioredis),

  /** After a full collection, in bytes. */
  memory(): NodeJS.MemoryUsage {
    gc!();
    return process.memoryUsage();
  },
};

export type GuardedServer = typeof commands;
serve(commands);
