import { setTimeout as sleep } from 'node:timers/promises';
import { redisLocks } from 'submit-once/redis';
import { expect, onTestFinished, test } from 'vitest';
import { listen } from '../../../../test/support/listen.js';
import { startRedis } from '../../../../test/support/redis-server.js';
import { runMain } from '../../test/run-main.js';
import { createApp } from './app.js';

test('of three registrations of one number at three instances, one succeeds', async () => {
  const redis = await startRedis();
  onTestFinished(redis.stop);
  const rows: string[] = [];
  const accounts = {
    exists: async (phone: string) => rows.includes(phone),
    create: async (phone: string) => void rows.push(await sleep(100, phone)),
  };
  async function register(phone: unknown) {
    const locks = redisLocks(redis.connect());
    const { url, stop } = await listen(createApp(locks, accounts));
    const headers = { 'Content-Type': 'application/json' };
    const { status } = await fetch(`${url}/register`, {
      method: 'POST',
      headers,
      body: JSON.stringify({ phone }),
    });
    await Promise.all([stop(), locks.close()]);
    return status;
  }

  const statuses = await Promise.all(['+12025550100', '+1 202 555 0100', '+1 (202) 555-0100'].map(register));
  expect(statuses.toSorted((a, b) => a - b)).toEqual([201, 409, 409]);
  expect(await register(undefined)).toBe(400);
  expect(rows).toEqual(['+12025550100']);
});

test('the demonstration creates one account, and exits', async () => {
  expect(await runMain('register-phone')).toContain('Accounts created: 1');
});
