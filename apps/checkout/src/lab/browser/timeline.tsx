import type { ReactNode } from 'react';
import type { LabEvent } from '../events.js';
import { narrate, type Line } from './narration.js';
import { ofType } from './run-log.js';

interface Row extends Line {
  at: number;
  times: number;
}

/** In order of time, with a run of equal lines folded into one. */
function rowsOf(events: LabEvent[], manyTabs: boolean): Row[] {
  const rows: Row[] = [];
  for (const event of events.toSorted((a, b) => a.at - b.at)) {
    const line = narrate(event, manyTabs);
    const last = rows.at(-1);
    if (last && last.text === line?.text) last.times++;
    else if (line) rows.push({ ...line, at: event.at, times: 1 });
  }
  return rows;
}

export function Timeline({ events, manyTabs }: { events: LabEvent[]; manyTabs: boolean }): ReactNode {
  const start = ofType(events, 'click')[0]?.at ?? 0;
  return (
    <ol className="timeline" aria-label="Timeline">
      {rowsOf(events, manyTabs).map(({ lane, text, tone, at, times }) => (
        <li key={`${at} ${text}`} className={tone} data-lane={lane}>
          <span className="time">{(Math.max(0, at - start) / 1000).toFixed(2)} s</span>
          <span className="lane">{lane}</span>
          <span>
            {text}
            {times > 1 && <b> × {times}</b>}
          </span>
        </li>
      ))}
    </ol>
  );
}
