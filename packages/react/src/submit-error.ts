import { messageFor, type Messages } from '../../client/src/messages.js';
import { atFaceValue } from '../../client/src/outcome-rules.js';
import type { Ending } from '../../client/src/types.js';
import type { SubmitError, SubmitResponse } from './types.js';

interface Thrown {
  isAxiosError?: boolean;
  isSubmitOnceError?: boolean;
  code?: Ending['reason'];
  response?: SubmitResponse;
}

/** The ending that an error implies, for a request that was not given the hook's config. */
export function endingOf(thrown: unknown): Ending | undefined {
  const { isAxiosError, isSubmitOnceError, code, response } = Object(thrown) as Thrown;
  if (isSubmitOnceError && code === 'duplicate') return { outcome: code, reply: { status: 0 } };
  if (!isAxiosError) return undefined;
  // An error with a status below 400 holds an answer that was cut off.
  const status = response && response.status >= 400 ? response.status : 0;
  const mark = response?.headers?.['idempotency-status'] as string | undefined;
  const ending = atFaceValue({ status, mark: status ? mark : undefined });
  return isSubmitOnceError ? { ...ending, reason: code } : ending;
}

export function submitError(
  ending: Ending | undefined,
  cause: unknown,
  messages: Partial<Messages>,
): SubmitError {
  // The request went through, and what failed came after it.
  const code = ending?.reason ?? (ending ? 'result-not-kept' : 'error');
  // An app's own error is its own words, but a TypeError is a bug or a failed `fetch`.
  const own = !ending && cause instanceof Error && cause.name !== 'TypeError' && cause.message;
  const response = (ending?.reply.response ?? (cause as Thrown | undefined)?.response) as
    SubmitResponse | undefined;
  return Object.assign(new Error(own || messageFor({ ...ending, reason: code }, messages)), {
    code,
    cause,
    response,
  });
}
