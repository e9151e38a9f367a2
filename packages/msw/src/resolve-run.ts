import { HttpResponse, type HttpResponseResolver } from 'msw';
import { NEXT_KEY_HEADER, STATUS_HEADER } from '../../core/src/headers.js';
import { EXPOSE_HEADER, EXPOSED_HEADERS, withheldAnswer } from '../../server/src/answers.js';
import { decideEnding } from '../../server/src/decide.js';
import type { Run, Submission } from '../../server/src/run.js';
import { toAnswer, toResponse } from './responses.js';
import type { Faults } from './switches.js';

/** What msw gives a resolver, and the submission. */
export type GuardedInfo = Parameters<HttpResponseResolver>[0] & { submission: Submission };
/** Stands in for a guarded route's handler. */
export type GuardedResolver = (info: GuardedInfo) => Response | Promise<Response>;
/** Runs in the resolver's place when a retry meets an unknown outcome. It answers, or gives `'rerun'`. */
export type Recover = (info: GuardedInfo) => Response | 'rerun' | Promise<Response | 'rerun'>;

export interface Route {
  resolver: GuardedResolver;
  recover: Recover | undefined;
}

/** Runs a resolver under a claim, and stores how it ended before the client hears of it. */
export async function resolveRun(
  run: Run,
  { resolver, recover }: Route,
  info: Parameters<HttpResponseResolver>[0],
  faults: Faults,
): Promise<Response> {
  let saidNothingHappened = false;
  const submission = {
    id: run.id,
    signal: run.signal,
    nothingHappened: () => void (saidNothingHappened = true),
  };

  async function respond(): Promise<Response> {
    if (run.isRecovering) {
      const recovered = await recover!({
        ...info,
        request: info.request.clone() as typeof info.request,
        submission,
      });
      if (recovered !== 'rerun') return recovered;
      if (saidNothingHappened || !(await run.rerun())) throw new Error('The recovery could not rerun.');
    }
    return resolver({ ...info, submission });
  }

  const response = await respond().catch((error: unknown) => {
    // msw lets a resolver throw its response. For any other throw it logs the error and answers 500.
    if (error instanceof Response) return error;
    console.error(error);
    return HttpResponse.json({ message: String(error) }, { status: 500 });
  });
  await faults.wait?.();

  const failed = faults.isUnknown === true || response.type === 'error';
  const type = decideEnding({
    status: response.status,
    saidNothingHappened,
    isRecovering: run.isRecovering,
    failed,
  });
  await run.conclude(type === 'executed' ? { type, answer: await toAnswer(response) } : { type });

  if (failed || faults.isLost) return HttpResponse.error();
  if (run.isForOtherBody) return toResponse(withheldAnswer(type, null));
  const marked = new HttpResponse(response.body, response);
  marked.headers.set(STATUS_HEADER, type);
  if (run.nextToken) marked.headers.set(NEXT_KEY_HEADER, run.nextToken);
  marked.headers.append(EXPOSE_HEADER, EXPOSED_HEADERS);
  return marked;
}
