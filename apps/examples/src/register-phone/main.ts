import { setTimeout as sleep } from 'node:timers/promises';
import { memoryLocks } from 'submit-once/lock';
import { listen } from '../../../../test/support/listen.js';
import { createApp } from './app.js';

// A slow table with no unique index: without the lock, all three requests would find the number free.
const rows: string[] = [];
const app = createApp(memoryLocks(), {
  exists: async (phone) => rows.includes(phone),
  create: async (phone) => void rows.push(await sleep(50, phone)),
});
const server = await listen(app);

async function register(phone: string): Promise<void> {
  const response = await fetch(`${server.url}/register`, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify({ phone }),
  });
  console.log(`${phone.padEnd(18)} ${response.status} ${await response.text()}`);
}

console.log('Three people register one number at the same moment:');
await Promise.all(['+12025550100', '+1 202 555 0100', '+1 (202) 555-0100'].map(register));
console.log(`Accounts created: ${rows.length}`);
await server.stop();
