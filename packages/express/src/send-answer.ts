import type { Response } from 'express';
import { EXPOSED_HEADERS } from '../../server/src/answers.js';
import type { Answer } from '../../server/src/store.js';

const EXPOSE = 'Access-Control-Expose-Headers';

/** Lets a page on another origin read the guard's headers, beside those that the app exposes. */
export function exposeHeaders(res: Response): void {
  const exposed = res.getHeader(EXPOSE);
  if (exposed === undefined) res.setHeader(EXPOSE, EXPOSED_HEADERS);
  else if (!String(exposed).includes(EXPOSED_HEADERS))
    res.setHeader(EXPOSE, `${String(exposed)},${EXPOSED_HEADERS}`);
}

/** Does nothing if a timeout middleware has answered in the meantime. */
export function sendAnswer(res: Response, { status, headers, body }: Answer): void {
  if (res.headersSent) return;
  res.statusCode = status;
  for (const name in headers) res.setHeader(name, headers[name]!);
  if (status !== 204 && status !== 304) res.setHeader('Content-Length', body.length);
  exposeHeaders(res);
  res.end(Buffer.from(body.buffer, body.byteOffset, body.length));
}
