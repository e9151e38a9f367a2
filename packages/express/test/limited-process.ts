// A server with one limited route, in its own process.
import express from 'express';
import { Redis } from 'ioredis';
import { listen } from '../../../test/support/listen.js';
import { limit } from '../src/limit.js';

const redis = new Redis({ host: '127.0.0.1', port: Number(process.env.PORT) });
const budgets = { perAddress: { count: 3, seconds: 600 }, total: { count: 10, seconds: 600 } };
const app = express().set('trust proxy', 'loopback');
app.post(
  '/',
  limit({ redis, name: 'login', storeTimeoutMs: 20_000, ...budgets }),
  (_req, res) => void res.end(),
);
process.send!((await listen(app)).url);
