import type { Request, RequestHandler, Response } from 'express';
import { submitOnceError } from '../../core/src/errors.js';
import { setupError } from '../../core/src/options.js';
import { createContext, type GuardOptions } from './guard-context.js';
import { protect, type ProtectOptions } from './protect.js';
import type { Handler } from './run-to-end.js';
import { tokens, type TokensOptions } from './tokens.js';

/** What {@link createGuard} returns. */
export interface Guard {
  /** The token endpoint: `POST` issues tokens, `GET` looks one up. Mount it with `app.use`. */
  tokens(options?: TokensOptions): RequestHandler;
  /** Wraps a handler so that it runs at most once per token. Mount the body parser ahead of it. */
  protect<Params = Request['params']>(handler: RequestHandler<Params>): RequestHandler<Params>;
  protect<Params = Request['params']>(
    options: ProtectOptions<Request<Params>, Response>,
    handler: RequestHandler<Params>,
  ): RequestHandler<Params>;
  /** A token for a server-rendered form's hidden `_idempotencyKey` field. */
  issue(req: Request): Promise<string>;
  /** Refuses new runs, gives running and unstored ones `storeTimeoutMs` to end, and stops all timers. */
  close(): Promise<void>;
}

/**
 * Makes routes run at most once per token, and replay their answer to every retry.
 *
 * @example
 * const guard = createGuard({ store: redisStore(redis), subject: (req) => req.user?.id });
 * app.use(express.json());
 * app.use('/api/tokens', guard.tokens());
 * app.post('/api/payments', guard.protect(async (req, res) => {
 *   res.status(201).json(await charge(req.body, submissionOf(req).id));
 * }));
 */
export function createGuard(options: GuardOptions): Guard {
  const context = createContext(options);
  const { submissions, subjectOf, reportFor } = context;

  return {
    tokens: (tokensOptions = {}) => tokens(context, tokensOptions),

    protect(...args: unknown[]) {
      const [routeOptions, handler] = args.length === 1 ? [{}, ...args] : args;
      if (args.length > 2 || typeof routeOptions === 'function' || typeof handler !== 'function') {
        throw setupError(
          'guard.protect wraps one handler: guard.protect(handler) or guard.protect(options, handler). ' +
            'Put other middleware ahead of it.',
        );
      }
      return protect(context, routeOptions as ProtectOptions, handler as Handler);
    },

    async issue(req) {
      const subject = await subjectOf(req);
      if (subject === undefined) {
        throw submitOnceError('subject-missing', 'No token was issued, because nobody is signed in.', {
          status: 401,
        });
      }
      const [token] = await submissions.issue(subject, 1);
      reportFor(req)?.({ type: 'issued', count: 1 });
      return token!;
    },

    close: () => submissions.close(),
  };
}
