import type { Request, Response } from 'express';
import type { RefusalCode } from '../../core/src/codes.js';
import { refusalAnswer, type RefusalExtras } from '../../server/src/answers.js';
import { sendAnswer } from './send-answer.js';
import { findSubmission } from './submission-of.js';

// What a handler may have set for the body that it now will not send.
const OF_ANOTHER_BODY = ['Content-Encoding', 'Content-Disposition', 'Content-Range', 'ETag', 'Last-Modified'];

/** Turns a request away before it did anything. Inside `guard.protect` its token stays valid. */
export function refuse(req: Request, res: Response, code: RefusalCode, extras?: RefusalExtras): void {
  findSubmission(res)?.nothingHappened();
  if (res.headersSent) return;
  for (const name of OF_ANOTHER_BODY) res.removeHeader(name);
  sendAnswer(res, refusalAnswer(code, req.headers.accept, extras));
}
