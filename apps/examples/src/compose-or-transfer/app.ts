import { locked, type Locks } from 'submit-once/lock';

export interface Item {
  owner: string;
  composed: boolean;
}

export interface Items {
  load(id: string): Promise<Item | undefined>;
  /** Throws if a higher fence has written this item: `UPDATE … WHERE id = ? AND fence <= ?`. */
  save(id: string, item: Item, fence: number): Promise<void>;
}

export interface Transfer {
  item: { id: string };
  from: string;
  to: string;
}

const canUse = (item: Item | undefined, user: string): item is Item => item?.owner === user && !item.composed;

/** Uses an item up. Resolves false if it is no longer the user's to use. */
export function compose(locks: Locks, items: Items, id: string, user: string): Promise<boolean> {
  return locks.withLock({ name: 'item', key: [id] }, async ({ signal, fence }) => {
    const item = await items.load(id);
    if (!canUse(item, user)) return false;
    signal.throwIfAborted();
    await items.save(id, { ...item, composed: true }, fence);
    return true;
  });
}

/** Its lock has the same name and key as that of `compose`, so the two exclude each other. */
export class Market {
  constructor(
    readonly locks: Locks,
    readonly items: Items,
  ) {}

  @locked((market: Market) => market.locks, { name: 'item', key: (order: Transfer) => [order.item.id] })
  async transfer(order: Transfer): Promise<boolean> {
    const item = await this.items.load(order.item.id);
    if (!canUse(item, order.from)) return false;
    await this.items.save(order.item.id, { ...item, owner: order.to }, this.locks.current().fence);
    return true;
  }
}
