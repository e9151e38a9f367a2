import type { NextFunction, Request, Response } from 'express';
import { NEXT_KEY_HEADER, STATUS_HEADER } from '../../core/src/headers.js';
import { pause } from '../../core/src/pause.js';
import { refusalAnswer, withheldAnswer } from '../../server/src/answers.js';
import { decideEnding } from '../../server/src/decide.js';
import type { Run, Submission } from '../../server/src/run.js';
import { Recording, type Author } from './record-answer.js';
import { runToEnd, settle, type Handler } from './run-to-end.js';
import { exposeHeaders, sendAnswer } from './send-answer.js';
import { attachSubmission } from './submission-of.js';

/** What one guarded route runs, and by which rules. */
export interface Route {
  handler: Handler;
  recover: Handler | undefined;
  isRefusal: (error: unknown) => boolean;
  maxResultBytes: number;
}

// `res.render` and `res.sendFile` begin their answer after `recover` has returned.
const LATE_ANSWER_MS = 1000;

/** One run on one Express request: it watches the handler and its answer, and stores how they ended. */
export class GuardedRun implements Submission, Author {
  readonly id: string;

  private readonly recording: Recording;
  private saidNothingHappened = false;
  private failed = false;
  private passedOn = false;
  private error: unknown;

  constructor(
    private readonly run: Run,
    private readonly route: Route,
    private readonly req: Request,
    private readonly res: Response,
  ) {
    this.id = run.id;
    this.recording = new Recording(res, route.maxResultBytes, this);
    attachSubmission(res, this);
  }

  get signal(): AbortSignal {
    return this.run.signal;
  }

  get isMuted(): boolean {
    return this.run.isForOtherBody;
  }

  readonly nothingHappened = (): void => {
    const { status } = this.recording;
    // What follows `next()` cannot speak for the handler, which may have had its effect.
    if (this.passedOn) return;
    // A client that was told "executed" has moved on to a new token, so this one must stay spent.
    if (status === undefined || this.ending(status) !== 'executed') this.saidNothingHappened = true;
  };

  async start(next: NextFunction): Promise<void> {
    const { run, req, res, recording } = this;
    const handler = run.isRecovering ? this.recoverOrRerun.bind(this) : this.route.handler;
    // `res.sendFile`, `download`, `render` and `format` report their failures here, and none is a refusal.
    const routerNext = req.next;
    const helpersNext = (error?: unknown): void => {
      this.noteNext(error, false);
      routerNext?.(error);
    };
    req.next = helpersNext;
    const isWhole = await runToEnd(handler, req, res, (error?: unknown) => {
      // An error from `recover` leaves the doubt as it was.
      this.noteNext(error, !run.isRecovering);
      next(error);
    });
    if (!isWhole) this.failed = true;
    const type = this.ending(recording.status ?? 500);
    void run.conclude(
      type === 'executed' ? { type, answer: recording.answer() } : { type, error: this.error },
    );
  }

  beforeHeaders(status: number): void {
    const { res, run } = this;
    // connect-timeout is answering for a handler that still runs, and the app may give that any status.
    if ((this.req as { timedout?: boolean }).timedout) this.failed = true;
    if (!this.isMuted) res.setHeader(STATUS_HEADER, this.ending(status));
    if (run.nextToken) res.setHeader(NEXT_KEY_HEADER, run.nextToken);
    exposeHeaders(res);
  }

  answerInstead(): void {
    sendAnswer(this.res, withheldAnswer(this.ending(this.recording.status!), this.req.headers.accept));
  }

  private ending(status: number): ReturnType<typeof decideEnding> {
    return decideEnding({
      status,
      saidNothingHappened: this.saidNothingHappened,
      isRecovering: this.run.isRecovering,
      // Past `next()` the guard sees no throw, so an error status there may hide one.
      failed: this.failed || (this.passedOn && status >= 400),
    });
  }

  private noteNext(error: unknown, mayRefuse: boolean): void {
    if (this.recording.hasEnded) return;
    if (!error || error === 'route' || error === 'router') {
      this.passedOn = true;
      return;
    }
    this.error = error;
    if (!mayRefuse || this.recording.status !== undefined || !this.route.isRefusal(error)) this.failed = true;
  }

  private async recoverOrRerun(req: Request, res: Response, next: NextFunction): Promise<unknown> {
    const result = await settle(this.route.recover!, req, res, next);
    const hasAnswered = (): boolean => this.recording.status !== undefined || this.error !== undefined;
    if (hasAnswered()) return;

    if (result !== 'rerun') {
      for (let waited = 0; waited < LATE_ANSWER_MS && !hasAnswered(); waited += 10) await pause(10);
      if (hasAnswered()) return;
    } else if (!this.saidNothingHappened && (await this.run.rerun())) {
      return this.route.handler(req, res, next);
    }
    this.failed = true;
    return sendAnswer(res, refusalAnswer('outcome-unknown', req.headers.accept));
  }
}
