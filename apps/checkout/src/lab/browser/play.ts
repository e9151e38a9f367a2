import type { Fault, LabEvent } from '../events.js';
import { FAULTS, tabsFor } from './faults.js';
import { ofType, statusOf } from './run-log.js';
import { createShopper, readPage, type Stage } from './shopper.js';

const GIVE_UP_MS = 60_000;

export const frameId = (run: string, tab: number): string => `tab-${tab}-${run}`;

/** Plays one run to its end, and passes on what the server and the tabs report. */
export async function play(fault: Fault, onEvent: (event: LabEvent) => void): Promise<void> {
  const events: LabEvent[] = [];
  const ended = new AbortController();
  const signal = AbortSignal.any([ended.signal, AbortSignal.timeout(GIVE_UP_MS)]);
  const runId = (): string => ofType(events, 'ready')[0]?.run ?? '';
  let wake = (): void => {};
  signal.addEventListener('abort', () => wake());

  const stage: Stage = {
    events,
    record(event) {
      events.push(event);
      onEvent(event);
      wake();
    },
    async until(check) {
      while (!check()) {
        signal.throwIfAborted();
        await new Promise<void>((resolve) => (wake = resolve));
      }
    },
    windowOf: (tab) => (document.getElementById(frameId(runId(), tab)) as HTMLIFrameElement).contentWindow!,
  };

  const server = new EventSource(`/lab/events/${fault}`);
  server.onmessage = ({ data }: MessageEvent<string>) => stage.record(JSON.parse(data) as LabEvent);
  server.onerror = () => ended.abort(new Error('The lab lost its connection to the demo server.'));
  addEventListener(
    'message',
    ({ origin, data }: MessageEvent<{ run: string; event: LabEvent } | null>) => {
      if (origin === location.origin && data?.run === runId()) stage.record(data.event);
    },
    { signal },
  );

  try {
    const tabs = tabsFor(fault);
    await stage.until(() => tabs.every((tab) => statusOf(events, tab)));
    await FAULTS[fault].act(createShopper(stage));
    await readPage(stage, tabs);
    // A handler goes on after its page has left, and may yet charge.
    await stage.until(() => ofType(events, 'answer').length === ofType(events, 'request').length);
  } finally {
    server.close();
    ended.abort();
  }
}
