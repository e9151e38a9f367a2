import type { ReactNode } from 'react';
import { useBusy } from 'submit-once/react';
import { client } from './api.js';

/** Only for the eye: it lets clicks through, since the hook and the guard are what stop repeats. */
export function BusyOverlay(): ReactNode {
  return (
    useBusy(client) && (
      <div className="busy-overlay" aria-hidden>
        <span className="spinner" />
      </div>
    )
  );
}
