import type { Response } from 'express';
import { EXPOSE_HEADER, EXPOSED_HEADERS } from '../../server/src/answers.js';
import type { Answer } from '../../server/src/store.js';

/** Lets a page on another origin read the guard's headers, beside those that the app exposes. */
export function exposeHeaders(res: Response): void {
  const exposed = res.getHeader(EXPOSE_HEADER);
  if (exposed === undefined) res.setHeader(EXPOSE_HEADER, EXPOSED_HEADERS);
  else if (!String(exposed).includes(EXPOSED_HEADERS))
    res.setHeader(EXPOSE_HEADER, `${String(exposed)},${EXPOSED_HEADERS}`);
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
