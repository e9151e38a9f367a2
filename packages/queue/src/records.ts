import { sha256 } from '../../server/src/sha256.js';
import type { Key } from '../../server/src/identity.js';
import type { Settings, SubmissionOptions } from '../../server/src/settings.js';
import { createSubmissions, type Admission } from '../../server/src/submissions.js';
import { statusOf } from './jobs.js';
import type { JobStatus } from './types.js';

export type ReportError = (error: unknown, id?: string) => void;

/** A queue's view of the submission state machine, in which a job is a submission with a business id. */
export interface Records {
  readonly settings: Settings;
  /** A short, safe name for any id. */
  digestOf(id: string): string;
  read<Result>(id: string): Promise<JobStatus<Result> | undefined>;
  admit(id: string, canRecover: boolean): Promise<Admission>;
  close(): Promise<void>;
}

export function createRecords(name: string, options: SubmissionOptions, reportError: ReportError): Records {
  // A worker that meets a running job gives it back to BullMQ, and does not hold a slot waiting.
  const submissions = createSubmissions({ ...options, waitMs: 0 }, sha256);
  // A route's scope starts with its HTTP method, so this one is never a route's.
  const keyOf = (value: string): Key => ({ kind: 'business', value, scope: 'queue' });
  const digestOf = (id: string): string => submissions.idOf(name, keyOf(id));

  return {
    settings: submissions.settings,
    digestOf,
    read: async (id) => statusOf(await submissions.read(digestOf(id))),
    admit: (id, canRecover) =>
      submissions.admit({
        subject: name,
        key: keyOf(id),
        // The id alone names a job, whatever its data.
        route: '',
        body: '',
        canRecover,
        report(event) {
          if ('error' in event && event.error !== undefined) reportError(event.error, id);
        },
      }),
    close: () => submissions.close(),
  };
}
