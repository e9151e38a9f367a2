import axios from 'axios';
import { dedupe } from 'submit-once/axios';

/** The page's query string, and who is signed in. */
export interface Settings {
  shopper: string;
  /** Where the form posts, under /workbench. */
  route?: string;
  /** The API's origin, if it is not the page's. */
  origin?: string;
  intent?: string;
  /** Puts the time of each click in the body. */
  timestamp?: string;
  /** Waits for `window.finishValidation()` before sending. */
  validate?: string;
}

export function connect({ origin, shopper }: Settings) {
  const api = axios.create({ baseURL: origin, withCredentials: true });
  return { api, client: dedupe(api, { tokenUrl: '/api/tokens', subject: () => shopper }) };
}
