// Compiled by tsc once for each kind of decorator, and then run.
import { setTimeout as sleep } from 'node:timers/promises';
import { locked, memoryLocks, type Locks } from '../src/index.js';

const locks = memoryLocks();
const steps: string[] = [];

async function step(what: string): Promise<void> {
  steps.push(`${what} in`);
  await sleep(2);
  steps.push(`${what} out`);
}

class Shop {
  #region = 'eu';
  constructor(readonly injected: Locks) {}

  @locked(locks, { name: 'item', key: (order) => [order.item.id] })
  async compose(order: { item: { id: number } }, label: string): Promise<string> {
    await step('compose');
    return `${label} in ${this.#region}`;
  }

  @locked((shop: Shop) => shop.injected, { name: 'item', key: (id: string) => [id] })
  async transfer(_id: string, _to: string): Promise<boolean> {
    await step('transfer');
    return locks.current().fence > 0;
  }

  @locked(locks, { name: 'report' })
  static async report(depth: number): Promise<number> {
    return depth === 0 ? 0 : 1 + (await Shop.report(depth - 1));
  }
}

export function mistakes(): unknown {
  class Wrong {
    // @ts-expect-error: the lock makes a method async
    @locked(locks, { name: 'item' })
    count(): number {
      return 1;
    }

    // @ts-expect-error: the key function does not fit the method
    @locked(locks, { name: 'item', key: (id: number) => [id] })
    async rename(_id: string): Promise<void> {}
  }
  return Wrong;
}

const shop = new Shop(locks);
const results = await Promise.all([
  shop.compose({ item: { id: 7 } }, 'ring'),
  shop.transfer('7', 'bob'),
  Shop.report(3),
  shop.compose({ item: {} } as never, 'ring').catch((error: Error) => error.name),
]);
console.log(JSON.stringify({ results, steps, name: shop.compose.name }));
