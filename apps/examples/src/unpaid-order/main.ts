import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { sceneRedis } from '../../test/scene-redis.js';
import { createShop, type Orders } from './app.js';

const PAY_WITHIN_MS = 2000;
const { redis, stop } = await sceneRedis();

// An order's id is remembered for a day, so each run of this script uses new ones.
const run = randomUUID();
const [anns, bobs, cats] = [`Ann/${run}`, `Bob/${run}`, `Cat/${run}`];
const states = new Map<string, string>();
const startedAt = Date.now();
const say = (id: string, what: string): void =>
  console.log(`${((Date.now() - startedAt) / 1000).toFixed(1)} s  ${id.split('/')[0]}'s order: ${what}`);

const orders: Orders = {
  async insert(id) {
    states.set(id, 'unpaid');
    say(id, 'placed');
  },
  async leaveUnpaid(id, state) {
    const wasUnpaid = states.get(id) === 'unpaid';
    if (wasUnpaid) states.set(id, state);
    say(id, wasUnpaid ? state : `cannot be ${state}`);
    return wasUnpaid;
  },
};

const first = createShop(redis, orders, PAY_WITHIN_MS);
const second = createShop(redis, orders, PAY_WITHIN_MS);
const third = createShop(redis, orders, PAY_WITHIN_MS);
console.log(`Three instances share the orders. An order must be paid within ${PAY_WITHIN_MS / 1000} s.`);

for (const id of [anns, bobs, cats]) await first.place(id);
await second.pay(anns);
await sleep(500);
if (await third.extend(bobs)) say(bobs, 'given more time');
while ([...states.values()].includes('unpaid')) await sleep(50);
await second.pay(cats);

await Promise.all([first, second, third].map((shop) => shop.close()));
await stop();
