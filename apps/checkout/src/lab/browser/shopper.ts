import { stamp, type LabEvent } from '../events.js';
import { isSettled, ofType, statusOf } from './run-log.js';

/** A scripted person, who knows only what the page shows. */
export interface Shopper {
  click(options?: { tab?: number; afterMs?: number }): Promise<void>;
  reload(): Promise<void>;
  /** Waits for the page to stop paying, and clicks again unless it says "paid". */
  retryUnlessPaid(): Promise<void>;
  waitFor(type: LabEvent['type']): Promise<void>;
}

export interface Stage {
  events: LabEvent[];
  record(event: LabEvent): void;
  until(check: () => boolean): Promise<void>;
  windowOf(tab: number): Window;
}

const REACTION_MS = 500;
const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

export function createShopper(stage: Stage): Shopper {
  const { events } = stage;

  const shopper: Shopper = {
    async click({ tab = 1, afterMs = REACTION_MS } = {}) {
      await pause(afterMs);
      const before = events.length;
      stage.windowOf(tab).document.querySelector('button')?.click();
      await stage.until(() => ofType(events.slice(before), 'click').length > 0);
    },
    async reload() {
      stage.record(stamp({ type: 'reload', tab: 1 }));
      stage.windowOf(1).location.reload();
      await stage.until(() => statusOf(events, 1) !== undefined);
    },
    async retryUnlessPaid() {
      await readPage(stage, [1]);
      if (statusOf(events, 1) !== 'succeeded') await shopper.click({ afterMs: 0 });
    },
    waitFor: (type) => stage.until(() => ofType(events, type).length > 0),
  };
  return shopper;
}

/** Waits until the tabs have shown a settled state for as long as a person needs to read it. */
export async function readPage(stage: Stage, tabs: number[]): Promise<void> {
  const settled = (): boolean => tabs.every((tab) => isSettled(stage.events, tab));
  do {
    await stage.until(settled);
    await pause(REACTION_MS);
  } while (!settled());
}
