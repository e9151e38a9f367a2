import cookieSession from 'cookie-session';
import express, { type Express, type Response } from 'express';
import multer from 'multer';
import { randomUUID } from 'node:crypto';
import { renderToStaticMarkup } from 'react-dom/server';
import { KEY_FIELD } from 'submit-once';
import { createGuard, submissionOf } from 'submit-once/express';
import type { SubmissionStore } from 'submit-once/server';

export interface Ticket {
  title: string;
  attachment: Buffer | undefined;
}

function sendForm(res: Response, token: string, problem?: string): void {
  const form = (
    <form method="post" action="/tickets" encType="multipart/form-data">
      <input type="hidden" name={KEY_FIELD} value={token} />
      <input name="title" aria-label="Title" />
      <input name="attachment" aria-label="Attachment" type="file" />
      <button>Send</button>
      {problem && <p role="alert">{problem}</p>}
    </form>
  );
  res.set('Cache-Control', 'private, no-cache').send(`<!doctype html>${renderToStaticMarkup(form)}`);
}

/** A support form that needs neither JavaScript nor a login. */
export function createApp(store: SubmissionStore, secret: string, tickets: Map<string, Ticket>): Express {
  const app = express().use(cookieSession({ secret, sameSite: 'lax' }));

  const guard = createGuard({ store, subject: (req) => req.session?.visitor });

  app.get('/tickets/new', async (req, res) => {
    req.session!.visitor ??= randomUUID();
    sendForm(res, await guard.issue(req));
  });

  app.post(
    '/tickets',
    multer({ limits: { fileSize: 5_000_000 } }).single('attachment'),
    guard.protect((req, res) => {
      const { id, nothingHappened } = submissionOf(req);
      const title = String(req.body?.title ?? '').trim();
      if (!title) {
        nothingHappened();
        return sendForm(res.status(422), req.body?.[KEY_FIELD], 'Enter a title.');
      }
      tickets.set(id, { title, attachment: req.file?.buffer });
      res.redirect(303, `/tickets/${id}`);
    }),
  );

  app.get('/tickets/:id', (req, res) => {
    if (tickets.has(req.params.id)) res.type('text').send('We have your ticket.');
    else res.sendStatus(404);
  });
  return app;
}
