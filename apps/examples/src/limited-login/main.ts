import { listen } from '../../../../test/support/listen.js';
import { createApp } from './app.js';

const server = await listen(
  createApp(async (user, password) => user === 'ann' && password === 'correct horse'),
);

// This script stands in for the proxy, which tells the app each client's address.
async function logIn(who: string, address: string, password: string): Promise<void> {
  const { status, statusText, headers } = await fetch(`${server.url}/login`, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', 'X-Forwarded-For': address },
    body: JSON.stringify({ user: 'ann', password }),
  });
  const wait = headers.get('Retry-After');
  console.log(`${who} tries "${password}": ${status} ${statusText}${wait ? `, retry after ${wait} s` : ''}`);
}

for (const guess of ['123456', 'password', 'qwerty', 'letmein', 'dragon'])
  await logIn('A stranger', '192.0.2.1', guess);
await logIn('Ann', '192.0.2.2', 'correct horse');
await server.stop();
