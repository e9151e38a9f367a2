import { useState, type ReactNode } from 'react';
import type { Fault } from '../events.js';
import { FAULTS } from './faults.js';
import { Panel, type Protection, type RunView } from './panel.js';
import { play } from './play.js';

export function Lab(): ReactNode {
  const [fault, setFault] = useState<Fault>('lost-answer');
  const [protection, setProtection] = useState<Protection>('off');
  const [runs, setRuns] = useState<Partial<Record<Protection, RunView>>>({});
  const running = Object.values(runs).some(({ state }) => state === 'running');

  function choose(next: Fault): void {
    setFault(next);
    setRuns({});
  }

  async function start(side: Protection): Promise<void> {
    if (running) return;
    let run: RunView = { events: [], state: 'running' };
    const show = (change: Partial<RunView>): void => {
      const shown = (run = { ...run, ...change });
      setRuns((others) => ({ ...others, [side]: shown }));
    };
    show({});
    setProtection(side);
    document.getElementById(`panel-${side}`)?.scrollIntoView({ block: 'nearest' });
    try {
      await play(fault, (event) => show({ events: [...run.events, event] }));
      show({ state: 'finished' });
    } catch (error) {
      console.error(error);
      show({ state: 'broken' });
    }
  }

  return (
    <main className="lab">
      <div className="controls">
        <h1>Failure lab</h1>
        <p className="muted">
          Break a checkout and count the charges. The faults are real: sockets are reset, pages reload and a
          process is killed. Only the money is simulated.
        </p>
        <fieldset className="choices" disabled={running}>
          <legend>Fault</legend>
          {Object.entries(FAULTS).map(([id, { name, story }]) => (
            <label key={id} className="choice">
              <input type="radio" name="fault" checked={id === fault} onChange={() => choose(id as Fault)} />
              <span>
                <strong>{name}</strong> <small className="muted">{story}</small>
              </span>
            </label>
          ))}
        </fieldset>
        <div className="launch">
          <label className="switch">
            <input
              type="checkbox"
              role="switch"
              checked={protection === 'on'}
              disabled={running}
              onChange={({ target }) => setProtection(target.checked ? 'on' : 'off')}
            />
            Protection
          </label>
          <button className="button" aria-disabled={running} onClick={() => void start(protection)}>
            Run
          </button>
        </div>
      </div>
      {(['off', 'on'] as const).map((side) => (
        <Panel key={side} fault={fault} protection={side} run={runs[side]}>
          <p className="muted">{FAULTS[fault].story}</p>
          <button className="button quiet" aria-disabled={running} onClick={() => void start(side)}>
            Run with protection {side}
          </button>
        </Panel>
      ))}
    </main>
  );
}
