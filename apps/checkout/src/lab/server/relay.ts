import axios, { type AxiosResponse } from 'axios';
import type { Request, Response } from 'express';
import { KEY_HEADER, STATUS_HEADER } from 'submit-once';
import type { Answer, Happening } from '../events.js';

export interface Run {
  id: string;
  fault: string;
  /** How many payment requests have arrived. */
  requests: number;
  report(happening: Happening): void;
}

/** The network between the shopper and the payment process. A run's fault strikes its first payment. */
export async function relay(req: Request, res: Response, run: Run, port: number | undefined): Promise<void> {
  const token = req.get(KEY_HEADER);
  const request = req.path.endsWith('payments') ? ++run.requests : undefined;
  const fault = request === 1 ? run.fault : undefined;
  if (request) run.report({ type: 'request', request, token });

  const upstream =
    port === undefined
      ? undefined
      : await forward(req, port, {
          [KEY_HEADER]: token,
          'Lab-Run': run.id,
          'Lab-Fault': fault,
        });
  const answer = deliver(res, upstream, fault === 'lost-answer');

  if (request) run.report({ type: 'answer', request, ...answer });
  else if (req.method === 'GET') run.report({ type: 'look-up', ...answer });
}

/** Gives nothing if the process dies before it answers. */
function forward(
  req: Request,
  port: number,
  headers: Record<string, string | undefined>,
): Promise<AxiosResponse<Buffer> | undefined> {
  return axios
    .request<Buffer>({
      method: req.method,
      baseURL: `http://127.0.0.1:${port}`,
      url: req.url,
      allowAbsoluteUrls: false,
      proxy: false,
      headers,
      data: req.body,
      responseType: 'arraybuffer',
      validateStatus: null,
    })
    .catch(() => undefined);
}

function deliver(res: Response, upstream: AxiosResponse<Buffer> | undefined, cut: boolean): Answer {
  if (!upstream) {
    res.sendStatus(502);
    return { fate: 'server-down' };
  }
  const { status, headers, data } = upstream;
  const seen = { status, mark: headers[STATUS_HEADER.toLowerCase()] as string | undefined };
  if (res.closed) return { fate: 'abandoned', ...seen };
  if (cut) {
    res.socket?.resetAndDestroy();
    return { fate: 'cut', ...seen };
  }
  res.status(status).set(headers).end(data);
  return { fate: 'delivered', ...seen };
}
