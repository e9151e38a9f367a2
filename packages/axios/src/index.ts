import type { RequestOptions } from '../../client/src/types.js';

export type { Client } from '../../client/src/client.js';
export type { TokenStorage } from '../../client/src/kept-storage.js';
export type { Messages } from '../../client/src/messages.js';
export type { ClientEvent, RequestOptions } from '../../client/src/types.js';
export { dedupe } from './dedupe.js';
export { isDuplicate, type DuplicateError } from './deliver.js';
export type { DedupeOptions } from './options.js';

declare module 'axios' {
  interface AxiosRequestConfig {
    /** `false` sends this request as plain axios would. */
    submitOnce?: false | RequestOptions;
    /**
     * Set by the kit on its token fetches and look-ups, which pass request interceptors but no response interceptor.
     *
     * @example
     * if (!config.submitOnceOwn) loading += 1;
     */
    submitOnceOwn?: boolean;
  }
}
