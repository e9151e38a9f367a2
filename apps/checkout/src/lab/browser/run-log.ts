import type { LabEvent, TabStatus } from '../events.js';

/** The events of one type, in the order they came. */
export const ofType = <Type extends LabEvent['type']>(
  events: LabEvent[],
  type: Type,
): Extract<LabEvent, { type: Type }>[] =>
  events.filter((event): event is Extract<LabEvent, { type: Type }> => event.type === type);

/** What a tab shows now: nothing until its page has loaded, at first or after a reload. */
export function statusOf(events: LabEvent[], tab: number): TabStatus | undefined {
  const last = events.findLast(
    (event) => (event.type === 'shows' || event.type === 'reload') && event.tab === tab,
  );
  return last?.type === 'shows' ? last.status : undefined;
}

/** Whether the tab has loaded and waits for nothing. */
export const isSettled = (events: LabEvent[], tab: number): boolean =>
  (statusOf(events, tab) ?? 'pending') !== 'pending';
