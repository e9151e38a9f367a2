import { setupError } from '../../core/src/options.js';
import type { Submission } from '../../server/src/run.js';

// A registered symbol, so that the ESM and the CommonJS copy of the kit find each other's submission.
const SUBMISSION = Symbol.for('submit-once.submission');
type Holder = { [SUBMISSION]?: Submission };

export function attachSubmission(res: object, submission: Submission): void {
  (res as Holder)[SUBMISSION] = submission;
}

export const findSubmission = (res: object | undefined): Submission | undefined =>
  (res as Holder | undefined)?.[SUBMISSION];

/**
 * The submission that a handler or `recover` is running, inside `guard.protect`.
 *
 * @example
 * const receipt = await provider.charge(req.body, { idempotencyKey: submissionOf(req).id });
 */
export function submissionOf(req: { res?: object | undefined }): Submission {
  const submission = findSubmission(req.res);
  if (!submission) throw setupError('submissionOf(req) works only in a handler wrapped in guard.protect(…).');
  return submission;
}
