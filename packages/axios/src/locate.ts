import { Axios, type AxiosRequestConfig } from 'axios';
import { canonicalQuery } from '../../core/src/canonical-url.js';
import { remembering } from '../../core/src/remember.js';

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
  const remember = remembering<Address>();

  return ({ baseURL, url = '', params, paramsSerializer, allowAbsoluteUrls }) => {
    // Outside a browser a relative URL is for a socket path or a mock, and any one base will do.
    const page = globalThis.document?.baseURI ?? globalThis.location?.href ?? 'http://localhost';
    function resolve(): Address {
      const uri = bare.getUri({ baseURL, url, params, paramsSerializer, allowAbsoluteUrls });
      const { origin, pathname, search, username } = new URL(uri, page);
      return { origin, path: origin + pathname, query: canonicalQuery(search.slice(1)), username };
    }
    return params ? resolve() : remember(`${allowAbsoluteUrls}\n${page}\n${baseURL}\n${url}`, resolve);
  };
}
