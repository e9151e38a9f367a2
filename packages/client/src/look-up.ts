import { pause } from '../../core/src/pause.js';
import { kindOf } from './outcome-rules.js';
import type { Endpoint, Reply } from './types.js';

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 1000;
const SILENCE_MS = 3000;

/**
 * Asks what became of a token: for as long as it is in progress, and for a few seconds while there is
 * no answer. Gives nothing after that, or once `wanted` says no.
 */
export async function lookUp(
  token: string,
  endpoint: Endpoint,
  wanted: () => boolean,
): Promise<Reply | undefined> {
  let abandoned = false;

  async function poll(): Promise<Reply | undefined> {
    let heardAt = performance.now();
    for (let pauseMs = FIRST_PAUSE_MS; !abandoned && wanted(); pauseMs *= 2) {
      const found = await endpoint.lookUp(token);
      const kind = kindOf(found);
      if (kind === 'in-progress') heardAt = performance.now();
      else if (kind !== 'lost' && kind !== 'store-unavailable') return found;
      if (performance.now() - heardAt > SILENCE_MS) break;
      await pause(Math.min(pauseMs, LONGEST_PAUSE_MS));
    }
    return undefined;
  }

  const found = await endpoint.unlessAbandoned(poll());
  abandoned = true;
  // Credentials that changed on the way were someone else's, so the answer says nothing of this token.
  return wanted() ? found : undefined;
}
