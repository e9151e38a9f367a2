import type { Request } from 'express';
import { aFunction, checkOptions, optional } from '../../core/src/options.js';
import { isExposed } from '../../server/src/decide.js';
import type { GuardEvent, Report } from '../../server/src/events.js';
import { parseSubject, type Name } from '../../server/src/parse-name.js';
import { SUBMISSION_RULES, type SubmissionOptions } from '../../server/src/settings.js';
import { sha256 } from '../../server/src/sha256.js';
import { createSubmissions, type Submissions } from '../../server/src/submissions.js';

/** The options of `createGuard`. */
export interface GuardOptions extends SubmissionOptions {
  /** Who is asking: a user's or a session's id. A token works only for the subject it was issued to. */
  subject: (req: Request) => Name | Promise<Name>;
  /** Whether a thrown error is a deliberate "no", so that nothing was done. Default: `error.expose === true`. */
  isRefusal?: (error: unknown) => boolean;
  /** Hears every outcome. What it throws is logged, and changes nothing. */
  onEvent?: (event: GuardEvent, req: Request) => unknown;
}

/** What a guard's routes and its token endpoint share. */
export interface GuardContext {
  submissions: Submissions;
  subjectOf: (req: Request) => string | undefined | Promise<string | undefined>;
  isRefusal: (error: unknown) => boolean;
  reportFor: (req: Request) => Report | undefined;
}

const logFailure = (option: string, error: unknown): void =>
  console.error(`submit-once: ${option} threw.`, error);

export function createContext(options: GuardOptions): GuardContext {
  checkOptions('createGuard', options, {
    ...SUBMISSION_RULES,
    subject: aFunction,
    isRefusal: optional(aFunction),
    onEvent: optional(aFunction),
  });
  const { subject, isRefusal = isExposed, onEvent } = options;

  return {
    submissions: createSubmissions(options, sha256),

    subjectOf(req) {
      const name = subject(req);
      return name instanceof Promise ? name.then(parseSubject) : parseSubject(name);
    },

    isRefusal(error) {
      try {
        // A promise is truthy, and would turn every crash into "nothing was done".
        return (isRefusal(error) as unknown) === true;
      } catch (failure) {
        logFailure('isRefusal', failure);
        return false;
      }
    },

    reportFor: (req) =>
      onEvent &&
      ((event) => void (async () => onEvent(event, req))().catch((error) => logFailure('onEvent', error))),
  };
}
