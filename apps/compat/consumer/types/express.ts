import express from 'express';
import { createGuard, limit, submissionOf } from 'submit-once/express';
import { memoryStore } from 'submit-once/server';

const guard = createGuard({ store: memoryStore(), subject: (req) => req.get('x-user') });

express()
  .use('/tokens', guard.tokens())
  .post(
    '/payments',
    limit({ name: 'pay', total: { count: 100, seconds: 1 } }),
    guard.protect((req, res) => void res.status(201).json({ id: submissionOf(req).id })),
  );

// @ts-expect-error `subject` is required.
createGuard({ store: memoryStore() });
