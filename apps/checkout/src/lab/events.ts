export type Fault = 'click-storm' | 'slow-server' | 'lost-answer' | 'reload' | 'second-tab' | 'crash';

export type StoreKind = 'memory' | 'redis';

/** What a shopper's tab shows. */
export type TabStatus = 'idle' | 'pending' | 'succeeded' | 'failed' | 'unknown';

/** What became of a request, as the network saw it. */
export interface Answer {
  fate: 'delivered' | 'cut' | 'abandoned' | 'server-down';
  status?: number;
  /** The `Idempotency-Status` header. */
  mark?: string;
}

/** Something that really happened in a run, as told by the tab or process where it did. */
export type Happening =
  | { type: 'ready'; run: string; store: StoreKind }
  | { type: 'click'; tab: number }
  | { type: 'reload'; tab: number }
  | { type: 'shows'; tab: number; status: TabStatus }
  | { type: 'request'; request: number; token?: string }
  | ({ type: 'answer'; request: number } & Answer)
  | ({ type: 'look-up' } & Answer)
  | { type: 'handler' }
  | { type: 'recover' }
  | { type: 'charge'; row: number }
  | { type: 'killed'; pid: number }
  | { type: 'restarted'; pid: number };

export type LabEvent = Happening & { at: number };

export const stamp = (happening: Happening): LabEvent => ({ ...happening, at: Date.now() });

export const TAB_TEXTS: Record<TabStatus, string> = {
  idle: 'Ready to pay',
  pending: 'Paying…',
  succeeded: 'Paid. Thank you!',
  failed: 'Payment failed',
  unknown: 'Not confirmed',
};

/** Under the slow-server fault, the page gives up before the server answers. */
export const SLOW = { serverMs: 3000, pageTimeoutMs: 1800 };
