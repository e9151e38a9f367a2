import { once } from 'node:events';
import { request, type IncomingMessage, type ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { listen } from '../../test/support/listen.js';
import { until } from '../../test/support/until.js';

/**
 * What happens to a payment:
 * - `cut-answer`: it runs, and the connection closes half-way through its answer.
 * - `reset`: it runs, and the connection is reset before any answer.
 * - `outage`: it runs, and the network goes down before any answer.
 * - `strand`: the network goes down before it arrives. `deliverStranded` lets it arrive late.
 */
type Fault = 'cut-answer' | 'reset' | 'outage' | 'strand';

interface Payment {
  token?: string;
  status?: number;
  mark?: string;
}

/** An HTTP proxy between the browser and the shop, which breaks real sockets. */
export async function startNetwork(shopPort: () => number) {
  const payments: Payment[] = [];
  let next: Fault | undefined;
  let down = false;
  let inFlight = 0;
  let stranded: (() => Promise<{ answer: IncomingMessage }>) | undefined;

  async function forward({ method, url, headers }: IncomingMessage, body: Buffer) {
    const sent = request({ host: '127.0.0.1', port: shopPort(), method, path: url, headers, agent: false });
    sent.on('error', () => {}).end(body);
    const [answer]: IncomingMessage[] = await once(sent, 'response');
    return { answer, bytes: await buffer(answer) };
  }

  async function carry(req: IncomingMessage, res: ServerResponse) {
    const body = await buffer(req);
    if (down) throw new Error('The network is down');
    let fault: Fault | undefined;
    const payment: Payment = { token: req.headers['idempotency-key'] as string | undefined };
    if (req.method === 'POST' && req.url!.includes('payments')) {
      [fault, next] = [next, undefined];
      payments.push(payment);
    }
    if (fault === 'strand') stranded = () => forward(req, body);
    else {
      const { answer, bytes } = await forward(req, body);
      Object.assign(payment, { status: answer.statusCode, mark: answer.headers['idempotency-status'] });
      res.writeHead(answer.statusCode!, answer.headers);
      if (!fault) return void res.end(bytes);
      if (fault === 'cut-answer')
        return void res.write(bytes.subarray(0, bytes.length / 2), () => req.socket.end());
    }
    down = fault !== 'reset';
    throw new Error(fault);
  }

  const proxy = await listen((req, res) => {
    inFlight++;
    void carry(req, res)
      .catch(() => req.socket.destroyed || req.socket.resetAndDestroy())
      .finally(() => inFlight--);
  });
  // Chromium re-sends only on a socket it has used before, so idle ones must stay open.
  proxy.server.keepAliveTimeout = 0;

  return {
    url: proxy.url,
    port: proxy.port,
    stop: proxy.stop,
    /** Every payment request that the browser sent while the network was up. */
    payments,
    breakNextPayment: (fault: Fault) => void (next = fault),
    comeBack: () => void (down = false),
    deliverStranded: async () => (await stranded!()).answer,
    quiet: () => until(() => inFlight === 0),
  };
}
