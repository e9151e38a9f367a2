import axios, {
  AxiosHeaders,
  CanceledError,
  type AxiosAdapter,
  type AxiosError,
  type AxiosInstance,
  type AxiosRequestConfig,
  type AxiosResponse,
  type InternalAxiosRequestConfig,
} from 'axios';
import { createCore, type Client, type Home } from '../../client/src/client.js';
import type { Reply, Transport } from '../../client/src/types.js';
import { KEY_HEADER } from '../../core/src/headers.js';
import { setupError } from '../../core/src/options.js';
import { deliver, ownCopy } from './deliver.js';
import { describeWrite, hasOwnKey, isAborted, readBody } from './describe-write.js';
import { createLocator, type Address } from './locate.js';
import { checkDedupeOptions, checkRequestOptions, type DedupeOptions } from './options.js';
import { replyTo } from './replies.js';
import { tokenEndpoint } from './token-endpoint.js';

type Adapters = AxiosRequestConfig['adapter'];
type Wrapper = AxiosAdapter & { submitOnceInner: Adapters };

interface AxiosClient extends Client {
  /** Puts an instance under this client. */
  attach: (instance: AxiosInstance) => void;
}

type Deduped = AxiosInstance & { submitOnce?: { client: AxiosClient; detach: () => void } };

const DEFAULTS = { windowMs: 5000, methods: ['post', 'put', 'patch', 'delete'] };

// Retry libraries send `error.config` again, with the wrapper that it already has.
const unwrap = (adapter: Adapters): Adapters =>
  typeof adapter === 'function' && 'submitOnceInner' in adapter
    ? (adapter as Wrapper).submitOnceInner
    : adapter;

// axios's types leave out the second argument, without which `env.fetch` is ignored.
const resolveAdapter = (adapter: Adapters, config: AxiosRequestConfig): AxiosAdapter =>
  (axios.getAdapter as (adapter: Adapters, config: AxiosRequestConfig) => AxiosAdapter)(adapter, config);

async function send(inner: Adapters, config: InternalAxiosRequestConfig, token?: string): Promise<Reply> {
  // axios checks this before it calls an adapter, and the http adapter counts on that.
  if (isAborted(config)) {
    const error = config.cancelToken?.reason ?? Object.assign(new CanceledError(), { config });
    return { status: 0, abandoned: true, unsent: true, error };
  }
  // A token goes on a copy, since in `error.config` a retry would take it for the app's own key.
  const sent = token
    ? { ...config, headers: new AxiosHeaders(config.headers).set(KEY_HEADER, `"${token}"`) }
    : config;
  const { validateStatus } = config;
  sent.validateStatus = null;
  // No wrapper further in is to handle it a second time.
  sent.submitOnceOwn = true;
  const reply = await replyTo(() => resolveAdapter(inner, sent)(sent));
  config.validateStatus = validateStatus;
  config.submitOnceOwn = false;
  const error = reply.error as AxiosError | undefined;
  if (error?.config) error.config = config;
  if (error?.response) error.response.config = config;
  return reply;
}

function createClient(owner: Deduped): AxiosClient {
  const settings: DedupeOptions & typeof DEFAULTS = { ...DEFAULTS };
  const locate = createLocator();
  const discards = new WeakMap<object, () => void>();
  const core = createCore(settings, home);
  let ejected = false;

  function home(): (Home & { origin: string }) | undefined {
    const { tokenUrl } = settings;
    if (!tokenUrl || ejected) return undefined;
    const { baseURL, allowAbsoluteUrls } = owner.defaults;
    const { origin, path } = locate({ baseURL, allowAbsoluteUrls, url: tokenUrl });
    return { origin, url: path, endpoint: tokenEndpoint(owner, tokenUrl) };
  }

  function tokensFor(config: InternalAxiosRequestConfig, { origin }: Address): Transport['tokens'] {
    const { tokenUrl, tokenFor } = settings;
    if (!tokenUrl || origin !== home()?.origin || hasOwnKey(config)) return undefined;
    if (tokenFor && !tokenFor(config)) return undefined;
    // The trail stays on the config, so that a retry of `error.config` carries the same token.
    const trail = ((config.submitOnce ||= {}).trail ??= new Map());
    return { endpoint: tokenEndpoint(owner, tokenUrl, config), trail };
  }

  async function handle(inner: Adapters, config: InternalAxiosRequestConfig): Promise<AxiosResponse> {
    const options = config.submitOnce;
    if (options) checkRequestOptions(options);
    const address = locate(config);
    if (options === false) {
      core.notice(describeWrite(config, address, undefined));
      return resolveAdapter(inner, config)(config);
    }

    const { body, data } = readBody(config);
    config.data = data;
    const transport = {
      send: (token?: string) => send(inner, config, token),
      tokens: tokensFor(config, address),
    };
    const ending = ownCopy(await core.run(describeWrite(config, address, body), transport), config);
    if (ending.discard) discards.set(config, ending.discard);
    options?.report?.(ending);
    return deliver(ending, config, settings.messages);
  }

  function wrap(adapter: Adapters): Wrapper {
    const inner = unwrap(adapter) ?? unwrap(axios.defaults.adapter);
    const wrapper: AxiosAdapter = (config) =>
      ejected ||
      config.submitOnceOwn ||
      !settings.methods.some((method) => method.toLowerCase() === config.method)
        ? resolveAdapter(inner, config)(config)
        : handle(inner, config);
    return Object.assign(wrapper, { submitOnceInner: inner });
  }

  const client: AxiosClient = {
    core,
    prefetch: core.prefetch,
    attach(instance: Deduped) {
      instance.submitOnce?.detach();
      // `create()` inherits the defaults but no interceptor; a request's own adapter bypasses the defaults.
      const wrapper = (instance.defaults.adapter = wrap(instance.defaults.adapter));
      const id = instance.interceptors.request.use(
        (config) => {
          if (config.adapter !== wrapper) config.adapter = wrap(config.adapter);
          return config;
        },
        null,
        { synchronous: true },
      );
      const detach = (): void => {
        instance.interceptors.request.eject(id);
        instance.defaults.adapter = unwrap(instance.defaults.adapter);
        delete instance.submitOnce;
      };
      instance.submitOnce = { client, detach };
    },
    discard(target) {
      if (typeof target === 'string') return core.discard(target);
      // An error from `useSubmit` or from an interceptor holds the request's own as its cause.
      const { config, cause } = Object(target) as { config?: object; cause?: { config?: object } };
      const request = config ?? cause?.config;
      if (!request) throw setupError('discard takes an intent, or the error of a request.');
      discards.get(request)?.();
    },
    eject() {
      ejected = true;
      if (owner.submitOnce?.client === client) owner.submitOnce.detach();
    },
  };
  return client;
}

/**
 * Cancels repeats of a request on an axios instance. With `tokenUrl` it also gives each write a token,
 * keeps that until the outcome is definite, and looks up answers that were lost.
 *
 * A second call on the same instance returns the same client, with the new options added.
 *
 * @example
 * const client = dedupe(api, { tokenUrl: '/api/tokens', subject: () => session.userId });
 */
export function dedupe(instance: AxiosInstance, options: DedupeOptions = {}): Client {
  if (!instance?.interceptors) throw setupError('dedupe takes an axios instance.');
  checkDedupeOptions(options);
  const { client: shared, ...own } = options;
  const client =
    (shared as AxiosClient | undefined) ?? (instance as Deduped).submitOnce?.client ?? createClient(instance);
  const given = Object.entries(own).filter(([, value]) => value !== undefined);
  Object.assign(client.core.settings, Object.fromEntries(given));
  client.attach(instance);
  return client;
}
