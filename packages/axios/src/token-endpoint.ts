import axios, {
  Axios,
  type AxiosInstance,
  type AxiosRequestConfig,
  type AxiosResponse,
  type InternalAxiosRequestConfig,
} from 'axios';
import type { Endpoint } from '../../client/src/types.js';
import { KEY_HEADER } from '../../core/src/headers.js';
import { replyTo } from './replies.js';

const TIMEOUT_MS = 10_000;
// The look-up of a failed session refresh may be held until that very refresh has ended.
const LOOK_UP_HELD_MS = 3500;

/** The token endpoint as reached through `instance`, on behalf of the request `caller` if there is one. */
export function tokenEndpoint(
  instance: AxiosInstance,
  url: string,
  caller?: InternalAxiosRequestConfig,
): Endpoint {
  const deadline = caller?.timeout ? performance.now() + caller.timeout : 0;

  function request(
    token: string,
    config: AxiosRequestConfig,
    heldMs: number,
    onSent?: () => void,
  ): Promise<AxiosResponse> {
    let isSent = false;
    // Request interceptors add credentials. Response interceptors would unwrap, retry or show a toast.
    const quiet = new Axios(instance.defaults as AxiosRequestConfig);
    quiet.interceptors.request = instance.interceptors.request;
    const credentials = ['Authorization', 'Cookie'].filter((name) => caller?.headers.has(name));
    const answer = quiet.request({
      url,
      timeout: TIMEOUT_MS,
      auth: caller?.auth,
      withCredentials: caller?.withCredentials,
      headers: {
        ...Object.fromEntries(credentials.map((name) => [name, caller?.headers.get(name) as string])),
        [KEY_HEADER]: `"${token}"`,
      },
      submitOnceOwn: true,
      // axios runs these after the last interceptor.
      transformRequest: [
        instance.defaults.transformRequest ?? [],
        (data: unknown) => {
          isSent = true;
          onSent?.();
          return data;
        },
      ].flat(),
      ...config,
    });
    // `timeout` starts only in the adapter, and an interceptor can hold a request for ever.
    return new Promise((resolve, reject) => {
      const giveUp = (): void => reject(new Error('tokenUrl gave no answer in time.'));
      const timers = [setTimeout(giveUp, TIMEOUT_MS), setTimeout(() => isSent || giveUp(), heldMs)];
      void answer.then(resolve, reject).finally(() => timers.forEach(clearTimeout));
    });
  }

  return {
    async fetchTokens(count, onSent) {
      // With the dummy key, a CORS policy that bars the header costs the token and not every write.
      const response = await request(
        'none',
        {
          method: 'post',
          params: { count },
          responseType: 'json',
          transformResponse: axios.defaults.transformResponse,
          validateStatus: (status) => status < 300,
        },
        TIMEOUT_MS,
        onSent,
      );
      return response.data as unknown;
    },

    lookUp: (token) =>
      replyTo(() =>
        request(
          token,
          {
            method: 'get',
            validateStatus: null,
            // A stored answer goes to the caller raw, and axios then transforms it as that caller asked.
            ...(caller && { responseType: caller.responseType, transformResponse: [] }),
          },
          LOOK_UP_HELD_MS,
        ),
      ),

    unlessAbandoned: (work) =>
      new Promise((resolve, reject) => {
        const { signal, cancelToken } = caller ?? {};
        const abandon = (): void => resolve(undefined);
        const timer = deadline ? setTimeout(abandon, deadline - performance.now()) : undefined;
        if (signal?.aborted) abandon();
        signal?.addEventListener?.('abort', abandon);
        void cancelToken?.promise.then(abandon);
        void work.then(resolve, reject).finally(() => {
          clearTimeout(timer);
          signal?.removeEventListener?.('abort', abandon);
        });
      }),
  };
}
