import type { Request, RequestHandler } from 'express';
import { RateLimiterMemory, type RateLimiterRes } from 'rate-limiter-flexible';
import { checkOptions, optional, wholeNumber } from '../../core/src/options.js';
import { answerFor, retryAfter } from '../../server/src/answers.js';
import { refusal } from '../../server/src/decide.js';
import type { Answer } from '../../server/src/store.js';
import { answerIssue, answerLookUp } from '../../server/src/token-endpoint.js';
import { addressOf } from './address.js';
import { toDictionaryMode } from './dictionary-mode.js';
import type { GuardContext } from './guard-context.js';
import { sendAnswer } from './send-answer.js';

/** The options of `guard.tokens`. */
export interface TokensOptions {
  /** Token requests a minute, per subject and address, in each process. Look-ups get as many. Default 300. */
  perMinute?: number;
}

export function tokens(
  { submissions, subjectOf, reportFor }: GuardContext,
  options: TokensOptions,
): RequestHandler {
  checkOptions('guard.tokens', options, { perMinute: optional(wholeNumber(1)) });
  // In memory, so that a flood never reaches the store.
  const limiter = new RateLimiterMemory({ points: options.perMinute ?? 300, duration: 60 });

  async function answer(req: Request): Promise<Answer> {
    const caller = { accept: req.headers.accept, report: reportFor(req) };
    const subject = await subjectOf(req);
    if (subject === undefined) return answerFor(refusal('subject-missing'), caller);

    try {
      await limiter.consume(JSON.stringify([req.method, addressOf(req), subject]));
    } catch (over) {
      const limited = answerFor(refusal('rate-limited'), caller);
      Object.assign(limited.headers, retryAfter((over as RateLimiterRes).msBeforeNext));
      return limited;
    }

    if (req.method === 'GET')
      return answerLookUp(submissions, subject, req.headers['idempotency-key'], caller);
    return answerIssue(submissions, subject, new URLSearchParams(req.url.split('?')[1]).get('count'), caller);
  }

  return function tokenEndpoint(req, res, next) {
    const isOwnPath = req.path === '/' || req.route !== undefined;
    if (!isOwnPath || (req.method !== 'POST' && req.method !== 'GET')) return next();
    toDictionaryMode(req, res);
    answer(req)
      .then((given) => sendAnswer(res, given))
      .catch(next);
  };
}
