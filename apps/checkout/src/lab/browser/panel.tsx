import type { ReactNode } from 'react';
import type { Fault, LabEvent } from '../events.js';
import { tabsFor } from './faults.js';
import { verdictOf } from './narration.js';
import { frameId } from './play.js';
import { ofType } from './run-log.js';
import { Timeline } from './timeline.js';

export type Protection = 'off' | 'on';

export interface RunView {
  events: LabEvent[];
  state: 'running' | 'finished' | 'broken';
}

interface Props {
  fault: Fault;
  protection: Protection;
  run: RunView | undefined;
  /** Shown until there is a run. */
  children: ReactNode;
}

const SETUPS = { off: 'plain axios and Express', on: 'useSubmit, dedupe and guard.protect' };
const COUNTS = {
  Clicks: 'click',
  Requests: 'request',
  'Handler runs': 'handler',
  'Ledger rows': 'charge',
} as const;

/** One side of the comparison: the shopper's tabs, the counts, the verdict and the timeline of a run. */
export function Panel({ fault, protection, run, children }: Props): ReactNode {
  const events = run?.events ?? [];
  const id = ofType(events, 'ready')[0]?.run;
  const tabs = tabsFor(fault);

  return (
    <section
      className="card panel"
      id={`panel-${protection}`}
      aria-labelledby={`title-${protection}`}
      data-run={id}
    >
      <header>
        <h2 id={`title-${protection}`}>Protection {protection}</h2>
        <p className="muted">{SETUPS[protection]}</p>
      </header>
      <dl className="counts">
        {Object.entries(COUNTS).map(([name, type]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{run ? ofType(events, type).length : '–'}</dd>
          </div>
        ))}
      </dl>
      <div role="status">{run && <Verdict {...run} />}</div>
      {!run && <div className="placeholder">{children}</div>}
      {id && (
        <div className="tabs">
          {tabs.map((tab) => (
            <div key={frameId(id, tab)} className="tab">
              <span>Scripted shopper’s tab{tabs.length > 1 && ` ${tab}`}</span>
              <iframe
                id={frameId(id, tab)}
                title={`Tab ${tab}, protection ${protection}`}
                src={`/lab-tab?${new URLSearchParams({ run: id, tab: String(tab), fault, protection }).toString()}`}
                inert
              />
            </div>
          ))}
        </div>
      )}
      {id && <Timeline events={events} manyTabs={tabs.length > 1} />}
    </section>
  );
}

const UNFINISHED = {
  running: { tone: '', title: 'Running…', text: 'A scripted shopper is paying for one order.' },
  broken: {
    tone: 'doubt',
    title: 'The run did not finish',
    text: 'Check that the demo server and its store are up.',
  },
};

function Verdict({ state, events }: RunView): ReactNode {
  const { tone, title, text } = state === 'finished' ? verdictOf(events) : UNFINISHED[state];
  return (
    <div className={`notice ${tone}`}>
      <h3>{title}</h3>
      <p>{text}</p>
    </div>
  );
}
