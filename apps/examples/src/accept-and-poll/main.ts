import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { JobStatus } from 'submit-once/queue';
import { listen } from '../../../../test/support/listen.js';
import { sceneRedis } from '../../test/scene-redis.js';
import { createApp, type BoxOffice } from './app.js';

const tickets: { reference: string; text: string }[] = [];
const office: BoxOffice = {
  async book({ seat }, reference) {
    await sleep(500);
    const text = `ticket ${tickets.length + 1} for seat ${seat}`;
    tickets.push({ reference, text });
    return text;
  },
  findTicket: async (reference) => tickets.find((ticket) => ticket.reference === reference)?.text,
};

const { redis, stop: stopRedis } = await sceneRedis();
const { app, close } = createApp(redis, office, () => 'ann');
const server = await listen(app);

const path = `/bookings/${randomUUID()}`;
const submit = (): Promise<Response> =>
  fetch(server.url + path, {
    method: 'PUT',
    headers: { 'Content-Type': 'application/json' },
    body: '{"seat":"12A"}',
  });

const answers = await Promise.all(Array.from({ length: 20 }, submit));
console.log(
  `Ann submits one booking 20 times, and gets ${answers.filter(({ status }) => status === 202).length} 202s.`,
);

let status: JobStatus<string>;
do {
  await sleep(200);
  status = (await (
    await fetch(server.url + answers[0]!.headers.get('Location'))
  ).json()) as JobStatus<string>;
  console.log(`She polls: ${JSON.stringify(status)}`);
} while (status.state === 'waiting' || status.state === 'running');

console.log(`She submits it once more: ${await (await submit()).text()}`);
await server.stop();
await close();
await stopRedis();
console.log(`Tickets booked: ${tickets.length}`);
