import { overwrites, wordSum } from './identity.js';
import type { Ending, Write } from './types.js';

const MOST_FINISHED = 5000;

interface Entry {
  write: Write;
  ending: Promise<Ending>;
  /** The sets of the index that hold this entry. */
  tags: string[];
  /** By `performance.now()`, which no change of the system clock moves. Infinity while in flight. */
  until: number;
}

export interface RepeatWindow {
  /** Calls `send`, unless the write repeats one that is in flight and not aborted, or has just succeeded. */
  admit: (write: Write, subject: string, send: () => Promise<Ending>) => Promise<Ending>;
  /** Ends the windows of the writes whose effect this one may undo. */
  overtake: (write: Write, subject: string) => void;
}

const parentOf = (path: string): string => path.slice(0, path.lastIndexOf('/'));
const placeOf = (write: Write, subject: string): string => `${subject} ${write.path.replace(/\/$/, '')}`;

/** What a write shares with its repeats, and with few others. Empty if it can have none. */
const likenessOf = ({ body, repeatable, method, query, context, intent }: Write, place: string): string =>
  body && !repeatable
    ? `${wordSum(body.text)} ${method} ${place}?${query}\n${context}\n\n${intent ?? ''}`
    : '';

const repeatOf = ({ ending }: Entry): Ending => ({
  outcome: 'duplicate',
  reply: { status: 0 },
  reason: 'duplicate',
  rejectWith: 'duplicate',
  first: ending,
});

export function createRepeatWindow(settings: { windowMs: number }): RepeatWindow {
  const index = new Map<string, Set<Entry>>();
  const finished = new Set<Entry>();
  let sweeper: ReturnType<typeof setTimeout> | undefined;
  // Comparing files takes time, and writes must still be judged in the order of their calls.
  let turn: Promise<unknown> = Promise.resolve();
  let lastSubject = '';

  function remove(entry: Entry): void {
    finished.delete(entry);
    for (const tag of entry.tags) {
      const entries = index.get(tag);
      if (entries?.delete(entry) && entries.size === 0) index.delete(tag);
    }
  }

  function sweepLater(): void {
    sweeper ??= setTimeout(() => {
      sweeper = undefined;
      for (const entry of finished) if (entry.until <= performance.now()) remove(entry);
      if (finished.size > 0) sweepLater();
    }, settings.windowMs);
    // Browsers have no `unref`; in Node the timer must not keep the process alive.
    sweeper.unref?.();
  }

  function endWindows(write: Write, place: string): void {
    const tags = [`overwrote ${place}`];
    if (overwrites(write)) tags.push(`at ${place}`, `at ${parentOf(place)}`);
    for (const tag of tags) index.get(tag)?.forEach(remove);
  }

  function open(write: Write, tags: string[], ending: Promise<Ending>): void {
    const entry: Entry = { write, ending, tags, until: Infinity };
    const until = performance.now() + settings.windowMs;
    for (const tag of tags) index.set(tag, (index.get(tag) ?? new Set()).add(entry));
    ending.then(
      ({ outcome }) => {
        if (outcome !== 'succeeded') return remove(entry);
        entry.until = until;
        finished.add(entry);
        if (finished.size > MOST_FINISHED) remove(finished.values().next().value as Entry);
        sweepLater();
      },
      () => remove(entry),
    );
  }

  function start(write: Write, place: string, alike: string, send: () => Promise<Ending>): Promise<Ending> {
    endWindows(write, place);
    const ending = send();
    if (alike) {
      const undoneBy = overwrites(write) ? [`overwrote ${place}`, `overwrote ${parentOf(place)}`] : [];
      open(write, [alike, `at ${place}`, ...undoneBy], ending);
    }
    return ending;
  }

  async function findRepeated(write: Write, alike: Set<Entry>): Promise<Entry | undefined> {
    for (const earlier of alike) {
      if (earlier.until <= performance.now()) continue;
      // The second look at the set is for a first call that failed while its file was being read.
      if (
        (await earlier.write.identity()) === (await write.identity()) &&
        alike.has(earlier) &&
        (finished.has(earlier) || !earlier.write.isAborted())
      ) {
        return earlier;
      }
    }
    return undefined;
  }

  return {
    admit(write, subject, send) {
      // Signing in again just after signing out is no repeat.
      if (subject !== lastSubject) finished.forEach(remove);
      lastSubject = subject;
      const place = placeOf(write, subject);
      const alike = likenessOf(write, place);
      return new Promise((resolve, reject) => {
        // The ending is not returned, so that the next write's turn does not wait for this one's answer.
        const settle = (first?: Entry): void =>
          resolve(first ? repeatOf(first) : start(write, place, alike, send));
        turn = turn
          .then(() => {
            const candidates = index.get(alike);
            return candidates ? findRepeated(write, candidates).then(settle) : settle();
          })
          .catch(reject);
      });
    },
    overtake(write, subject) {
      turn = turn.then(() => endWindows(write, placeOf(write, subject)));
    },
  };
}
