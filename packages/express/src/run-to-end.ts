import type { NextFunction, Request, Response } from 'express';

export type Handler = (req: Request, res: Response, next: NextFunction) => unknown;

/** Calls a handler, and passes what it throws to `next`. Resolves with its result, once it has settled. */
export async function settle(
  handler: Handler,
  req: Request,
  res: Response,
  next: NextFunction,
): Promise<unknown> {
  try {
    return await handler(req, res, next);
  } catch (error) {
    return next(error || new Error('The handler threw without giving an error.'));
  }
}

/**
 * Runs a handler until it has really ended: its promise has settled, and its answer has ended or never
 * will. A client that leaves ends nothing. What the handler throws goes to `next`.
 * Resolves with whether the answer is whole.
 */
export function runToEnd(
  handler: Handler,
  req: Request,
  res: Response,
  next: NextFunction,
): Promise<boolean> {
  return new Promise((resolve) => {
    let hasSettled = false;
    let hasBegun = false;
    let hasEnded = res.writableEnded;

    // Node emits no 'finish' for a client that left, and a pipe to it just stops.
    function checkCut(): void {
      if (hasSettled && res.destroyed && (hasBegun || res.headersSent)) setImmediate(resolve, false);
    }
    function begin(): void {
      hasBegun = true;
      checkCut();
    }

    // oxlint-disable-next-line typescript/unbound-method -- each is called on its own response below
    const { write, end } = res;
    function watchWrite(this: Response, ...args: Parameters<typeof write>): boolean {
      begin();
      return write.apply(this, args);
    }
    function watchEnd(this: Response, ...args: Parameters<typeof end>): Response {
      const result = end.apply(this, args);
      hasEnded = true;
      if (hasSettled) resolve(true);
      return result;
    }
    // Named functions, for the reason that record-answer.ts gives.
    res.write = watchWrite as typeof write;
    res.end = watchEnd as typeof end;
    res.on('pipe', begin);

    void settle(handler, req, res, next).then(() => {
      hasSettled = true;
      if (hasEnded) return resolve(true);
      res.once('close', checkCut);
      checkCut();
    });
  });
}
