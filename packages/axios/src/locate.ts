import { Axios, type AxiosRequestConfig } from 'axios';
import { canonicalQuery } from '../../core/src/canonical-url.js';

const MOST_REMEMBERED = 100;

/** Where a request goes. */
export interface Address {
  origin: string;
  /** Origin and path. */
  path: string;
  /** Sorted by name. */
  query: string;
  username: string;
}

/** Makes a function that resolves a request's URL. It remembers, since parsing is a request's largest cost. */
export function createLocator(): (config: AxiosRequestConfig) => Address {
  const bare = new Axios({});
  const known = new Map<string, Address>();

  return ({ baseURL, url = '', params, paramsSerializer, allowAbsoluteUrls }) => {
    // Outside a browser a relative URL is for a socket path or a mock, and any one base will do.
    const page = globalThis.document?.baseURI ?? globalThis.location?.href ?? 'http://localhost';
    const key = params ? undefined : `${allowAbsoluteUrls}\n${page}\n${baseURL}\n${url}`;
    const remembered = key && known.get(key);
    if (remembered) return remembered;

    const uri = bare.getUri({ baseURL, url, params, paramsSerializer, allowAbsoluteUrls });
    const { origin, pathname, search, username } = new URL(uri, page);
    const address = { origin, path: origin + pathname, query: canonicalQuery(search.slice(1)), username };
    if (known.size === MOST_REMEMBERED) known.clear();
    if (key) known.set(key, address);
    return address;
  };
}
