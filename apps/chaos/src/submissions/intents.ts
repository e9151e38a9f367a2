import fc from 'fast-check';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Effect } from './provider.js';

/** The body of a submit. */
export interface Order {
  intent: number;
  workMs: number;
}

interface Send {
  afterMs: number;
  server: number;
  /** What the handler does if this send runs it: `busy` stops before the charge, `throw` after it. */
  trouble: 'none' | 'busy' | 'throw';
}

export interface Plan {
  thinkMs: number;
  workMs: number;
  sends: Send[];
}

/** What the person behind one intent was told. */
export interface Told {
  intent: number;
  sends: number;
  /** Every success that any send or look-up reported. */
  receipts: Effect[];
  /** The last word: `executed` or `replayed`, `unspent`, `outcome-unknown` or `token-invalid`. */
  last: string;
}

interface Heard {
  mark: string;
  isOk: boolean;
  body: string;
}

const PLAN: fc.Arbitrary<Plan> = fc.record({
  thinkMs: fc.nat(400),
  workMs: fc.nat(15),
  sends: fc.array(
    fc.record({
      afterMs: fc.oneof(fc.constant(0), fc.nat(50), fc.nat(1200)),
      server: fc.nat(1),
      trouble: fc.nat(49).map((n) => (n === 0 ? 'throw' : n < 4 ? 'busy' : 'none')),
    }),
    { minLength: 1, maxLength: 5 },
  ),
});

export const planIntent = (seed: number, intent: number): Plan =>
  fc.sample(PLAN, { seed: seed * 1_000_003 + intent, numRuns: 1, unbiased: true })[0]!;

/**
 * Takes a token and sends it as planned, then asks until the answer is final: by looking up or, if it
 * `insists`, by sending again until it has paid. It never takes a second token.
 */
export async function playIntent(
  intent: number,
  { thinkMs, workMs, sends }: Plan,
  { ports, insists, signal }: { ports: number[]; insists: boolean; signal: AbortSignal },
): Promise<Told> {
  const told: Told = { intent, sends: 0, receipts: [], last: '' };
  const headers: Record<string, string> = { 'X-User': `user-${intent}`, 'Content-Type': 'application/json' };

  async function ask(server: number, path: string, init: RequestInit): Promise<Heard> {
    try {
      const response = await fetch(`http://127.0.0.1:${ports[server % ports.length]}${path}`, {
        headers,
        ...init,
      });
      const heard = {
        mark: response.headers.get('Idempotency-Status') ?? '',
        isOk: response.ok,
        body: await response.text(),
      };
      if (heard.isOk && /executed|replayed/.test(heard.mark))
        told.receipts.push(JSON.parse(heard.body) as Effect);
      return heard;
    } catch {
      return { mark: 'lost', isOk: false, body: '' };
    }
  }

  async function repeat(
    request: (server: number) => Promise<Heard>,
    isFinal: (heard: Heard) => boolean,
  ): Promise<Heard> {
    for (let server = intent; ; server++) {
      const heard = await request(server);
      if (isFinal(heard)) return heard;
      signal.throwIfAborted();
      await sleep(100);
    }
  }

  function submit(server: number, trouble: Send['trouble'] = 'none'): Promise<Heard> {
    told.sends += 1;
    const body = JSON.stringify({ intent, workMs } satisfies Order);
    return ask(server, '/pay', { method: 'POST', body, headers: { ...headers, 'X-Trouble': trouble } });
  }

  const issued = await repeat(
    (server) => ask(server, '/tokens', { method: 'POST' }),
    ({ isOk }) => isOk,
  );
  headers['Idempotency-Key'] = (JSON.parse(issued.body) as { tokens: string[] }).tokens[0]!;
  await sleep(thinkMs);
  await Promise.all(
    sends.map(({ afterMs, server, trouble }, i) => sleep(i && afterMs).then(() => submit(server, trouble))),
  );

  const isSettled = ({ mark }: Heard): boolean => !/lost|in-progress|store-unavailable/.test(mark);
  if (told.receipts.length > 0) return { ...told, last: 'executed' };
  const { mark } = insists
    ? await repeat(submit, (heard) => isSettled(heard) && heard.mark !== 'outcome-unknown')
    : await repeat((server) => ask(server, '/tokens', {}), isSettled);
  return { ...told, last: mark };
}
