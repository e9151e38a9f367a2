import { setTimeout as sleep } from 'node:timers/promises';
import { memoryLocks } from 'submit-once/lock';
import { compose, Market, type Items } from './app.js';

// A slow table: without the lock, both operations would find the ring free to use.
const rows = new Map(['ring', 'sword'].map((id) => [id, { owner: 'ann', composed: false, fence: 0 }]));
const items: Items = {
  load: async (id) => rows.get(id),
  async save(id, item, fence) {
    await sleep(50);
    if (rows.get(id)!.fence > fence) throw new Error('A later holder has written this item.');
    rows.set(id, { ...item, fence });
  },
};

const locks = memoryLocks();
const market = new Market(locks, items);
const show = async (what: string, done: Promise<boolean>): Promise<void> =>
  console.log(`${what.padEnd(20)} ${(await done) ? 'done' : 'refused'}`);

console.log('Ann does three things at the same moment:');
await Promise.all([
  show('compose the ring', compose(locks, items, 'ring', 'ann')),
  show('give Bob the ring', market.transfer({ item: { id: 'ring' }, from: 'ann', to: 'bob' })),
  show('give Bob the sword', market.transfer({ item: { id: 'sword' }, from: 'ann', to: 'bob' })),
]);
for (const [id, { owner, composed }] of rows)
  console.log(`The ${id} is ${composed ? 'used up' : `${owner}'s`}.`);
