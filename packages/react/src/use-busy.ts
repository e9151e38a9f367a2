import { useSyncExternalStore } from 'react';
import type { Client } from '../../client/src/client.js';
import { setupError } from '../../core/src/options.js';

/**
 * True while any deduplicated request of the client runs, its look-ups included.
 *
 * @example
 * const busy = useBusy(client);
 * return busy ? <Overlay /> : null;
 */
export function useBusy(client: Client): boolean {
  if (!client?.core) throw setupError('useBusy takes what dedupe returned.');
  return useSyncExternalStore(client.core.subscribe, client.core.isBusy, () => false);
}
