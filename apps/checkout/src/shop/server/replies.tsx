import type { ErrorRequestHandler, Response } from 'express';
import type { ReactNode } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import { Masthead } from '../../masthead.js';
import type { Receipt } from '../shared/catalog.js';
import { NewOrder } from '../shared/paid.js';
import { shopperOf } from './session.js';

/** Sends a page that needs no JavaScript. */
export function sendPage(res: Response, title: string, content: ReactNode): void {
  const html = renderToStaticMarkup(
    <html lang="en">
      <head>
        <meta charSet="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${title} · submit-once`}</title>
        <link rel="icon" href="/icon.svg" />
        <link rel="stylesheet" href="/assets/style.css" />
      </head>
      <body>
        <Masthead path={res.req.path} shopper={shopperOf(res.req)} />
        <main className="page">
          <h1>{title}</h1>
          {content}
        </main>
      </body>
    </html>,
  );
  // Not `no-store`: the Back button must bring back the same form, with the same token.
  res.set('Cache-Control', 'private, no-cache').type('html').send(`<!doctype html>${html}`);
}

const wantsPage = (res: Response): boolean => res.req.accepts('json', 'html') === 'html';

export function sendReceipt(res: Response, receipt: Receipt): void {
  if (wantsPage(res)) res.redirect(303, `/receipts/${receipt.id}`);
  else res.status(201).json(receipt);
}

export function sendProblem(res: Response, status: number, problem: string): void {
  res.status(status);
  if (!wantsPage(res)) return void res.json({ problem });
  sendPage(
    res,
    'That did not work',
    <div className="notice bad">
      <p>{problem}</p>
      <a href="/plain">Return to the form</a>
      {status === 409 && <NewOrder next="/plain" />}
    </div>,
  );
}

export const sendError: ErrorRequestHandler = (
  error: Error & { status?: number; expose?: boolean },
  req,
  res,
  next,
) => {
  if (res.headersSent) return next(error);
  if (error.expose) return sendProblem(res, error.status ?? 400, error.message);
  console.error(`${req.method} ${req.path}: ${error.message}`);
  if (req.path !== '/api/payments') return sendProblem(res, 500, 'Something went wrong. Try again shortly.');
  res.status(500);
  if (!wantsPage(res)) return void res.json({});
  sendPage(
    res,
    'We could not confirm that',
    <div className="notice doubt">
      <p>
        It may have gone through. Reload this page and send the form again to find out: you are not charged
        twice.
      </p>
    </div>,
  );
};
