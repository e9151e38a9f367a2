import type { IdempotencyStatus, RefusalCode } from '../../core/src/codes.js';
import {
  INTACT_HEADER,
  NEXT_KEY_HEADER,
  ORIGINAL_STATUS_HEADER,
  REPLAYED_HEADER,
  STATUS_HEADER,
} from '../../core/src/headers.js';
import type { Refusal, Replay } from './decide.js';
import type { Report } from './events.js';
import { REFUSALS } from './refusal-texts.js';
import type { Answer, AnswerHeaders } from './store.js';

export const EXPOSE_HEADER = 'Access-Control-Expose-Headers';

/** What a page on another origin must be allowed to read. */
export const EXPOSED_HEADERS: string = [
  STATUS_HEADER,
  REPLAYED_HEADER,
  ORIGINAL_STATUS_HEADER,
  NEXT_KEY_HEADER,
  INTACT_HEADER,
  'Retry-After',
].join(',');

// These belong to one connection, one session or one arrival.
const NEVER_REPLAYED = new Set(
  [
    'Set-Cookie',
    'Content-Length',
    'Transfer-Encoding',
    'Connection',
    'Keep-Alive',
    'Date',
    STATUS_HEADER,
    NEXT_KEY_HEADER,
  ].map((name) => name.toLowerCase()),
);

export const isReplayedHeader = (lowerCaseName: string): boolean => !NEVER_REPLAYED.has(lowerCaseName);

const WORTH_RETRYING = new Set<RefusalCode>(['in-progress', 'locked', 'rate-limited', 'store-unavailable']);

/** The header that tells a client to wait this long, in whole seconds. */
export const retryAfter = (ms: number): AnswerHeaders => ({
  'Retry-After': String(Math.max(1, Math.ceil(ms / 1000))),
});

export const NO_STORE: AnswerHeaders = { 'cache-control': 'no-store' };

export const encodeText = (text: string): Uint8Array => new TextEncoder().encode(text);

export interface RefusalExtras {
  /** Added last. */
  headers?: AnswerHeaders;
  /** More members for the problem document. */
  members?: Record<string, unknown>;
}

/** A problem document (RFC 9457), or a page if `accept` asks for one, as a browser navigation does. */
export function refusalAnswer(
  code: RefusalCode,
  accept: string | null | undefined,
  extras?: RefusalExtras,
): Answer {
  const { status, title, detail } = REFUSALS[code];
  const isPage = /^\s*text\/html/i.test(accept ?? '');
  // Stripe's client takes a 409 or 422 that has no `error` object for a success.
  const error = { type: 'idempotency_error', code, message: detail };
  const text = isPage
    ? `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">` +
      `<title>${title}</title><main><h1>${title}</h1><p>${detail}</p><p>Code: <code>${code}</code></p></main></html>`
    : JSON.stringify({
        type: `urn:submit-once:${code}`,
        title,
        status,
        code,
        detail,
        error,
        ...extras?.members,
      });
  const headers = {
    ...NO_STORE,
    'content-type': isPage ? 'text/html; charset=utf-8' : 'application/problem+json; charset=utf-8',
    [STATUS_HEADER]: code,
    ...(WORTH_RETRYING.has(code) && retryAfter(1000)),
    ...extras?.headers,
  };
  return { status, headers, body: encodeText(text) };
}

/** What a retry gets in place of the answer that `recover` gave for another body. */
export const withheldAnswer = (ending: IdempotencyStatus, accept: string | null | undefined): Answer =>
  refusalAnswer(ending === 'executed' ? 'token-reused' : 'outcome-unknown', accept);

/** Who is being answered. */
export interface Caller {
  accept: string | null | undefined;
  report: Report | undefined;
  /** The submission's id, once the subject and the key are known. */
  id?: string | undefined;
}

/** The answer to a request that runs nothing. It is reported as well. */
export function answerFor(decision: Replay | Refusal, { accept, report, id }: Caller): Answer {
  if (decision.type === 'replay') {
    const { status, headers, body } = decision.answer;
    report?.({ type: 'replayed', id: id!, status });
    return { status, headers: { ...headers, [STATUS_HEADER]: 'replayed', [REPLAYED_HEADER]: 'true' }, body };
  }
  const { code, intactMs, originalStatus, error } = decision;
  report?.({ type: 'refused', code, id, error });
  const headers = {
    ...(intactMs !== undefined && { [INTACT_HEADER]: String(intactMs) }),
    ...(originalStatus !== undefined && { [ORIGINAL_STATUS_HEADER]: String(originalStatus) }),
  };
  return refusalAnswer(code, accept, { headers });
}
