import type { AxiosInstance } from 'axios';
import { dedupe, type Client, type ClientEvent } from 'submit-once/axios';

export function watchedClient(api: AxiosInstance, subject: () => string | undefined): Client {
  const onEvent = (event: ClientEvent): boolean => navigator.sendBeacon('/telemetry', JSON.stringify(event));
  return dedupe(api, { tokenUrl: '/api/tokens', subject, onEvent });
}
