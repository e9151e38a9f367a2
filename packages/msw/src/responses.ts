import { HttpResponse } from 'msw';
import { EXPOSE_HEADER, EXPOSED_HEADERS, isReplayedHeader } from '../../server/src/answers.js';
import type { Answer } from '../../server/src/store.js';

export function toResponse({ status, headers, body }: Answer): Response {
  const all = new Headers(
    Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]),
  );
  all.append(EXPOSE_HEADER, EXPOSED_HEADERS);
  return new HttpResponse(body.length > 0 ? body : null, { status, headers: all });
}

export async function toAnswer(response: Response): Promise<Answer> {
  const headers = Object.fromEntries([...response.headers].filter(([name]) => isReplayedHeader(name)));
  return { status: response.status, headers, body: new Uint8Array(await response.clone().arrayBuffer()) };
}
