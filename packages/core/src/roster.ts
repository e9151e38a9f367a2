/**
 * Short-lived things by their serial number. A Map would do, but each table that a Map outgrows points to
 * the next. So once one table is in V8's old generation, all that later ones held is moved there too.
 */
export class Roster<Item> {
  size = 0;
  private readonly items: Record<number, Item> = Object.create(null);

  get(serial: number): Item | undefined {
    return this.items[serial];
  }

  /** The number must not be in use. */
  add(serial: number, item: Item): void {
    this.items[serial] = item;
    this.size += 1;
  }

  delete(serial: number): void {
    if (this.items[serial] === undefined) return;
    delete this.items[serial];
    this.size -= 1;
  }

  /** Oldest first. */
  values(): Item[] {
    return Object.values(this.items);
  }
}
