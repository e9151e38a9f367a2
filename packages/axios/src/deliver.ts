import { Axios, AxiosError, AxiosHeaders, type AxiosResponse, type InternalAxiosRequestConfig } from 'axios';
import { messageFor, type Messages } from '../../client/src/messages.js';
import type { Ending } from '../../client/src/types.js';
import { isSubmitOnceError, submitOnceError, type SubmitOnceError } from '../../core/src/errors.js';

/** What a cancelled repeat rejects with. `axios.isCancel` is true of it. */
export interface DuplicateError<Data = unknown> extends SubmitOnceError {
  code: 'duplicate';
  /** The repeat's own copy of the first request's answer. It passes no response interceptor. */
  original: Promise<AxiosResponse<Data>>;
}

/**
 * Whether a request was cancelled as a repeat.
 *
 * @example
 * const response = await api.post('/orders', order).catch((error) => {
 *   if (isDuplicate(error)) return error.original;
 *   throw error;
 * });
 */
export function isDuplicate<Data = unknown>(error: unknown): error is DuplicateError<Data> {
  return isSubmitOnceError(error) && error.code === 'duplicate';
}

/** Each caller gets a response of its own, because axios changes the one that it is given. */
export function ownCopy(ending: Ending, config: InternalAxiosRequestConfig): Ending {
  const response = ending.reply.response as AxiosResponse | undefined;
  if (!response) return ending;
  const headers = Object.assign(new AxiosHeaders(), response.headers);
  return { ...ending, reply: { ...ending.reply, response: { ...response, headers, config } } };
}

/** Returns or throws what an adapter would for this ending. */
export function deliver(
  ending: Ending,
  config: InternalAxiosRequestConfig,
  messages?: Partial<Messages>,
): AxiosResponse {
  const { reply, rejectWith, cause, first } = ending;

  if (first) {
    const original = new Axios({}).request({
      ...config,
      data: undefined,
      transformRequest: [],
      adapter: async (own) => deliver(ownCopy(await first, own), own, messages),
    });
    original.catch(() => {});
    // It has no `config`, which is how retry libraries know not to send it again.
    throw submitOnceError('duplicate', messageFor(ending, messages), { __CANCEL__: true, original });
  }

  const response = reply.response as AxiosResponse | undefined;
  if (!response) throw reply.error;
  const { status, request } = response;
  if (!rejectWith && (!status || !config.validateStatus || config.validateStatus(status))) return response;

  const code = rejectWith ?? reply.code;
  if (!code) {
    const kind = status >= 400 && status < 500 ? 'ERR_BAD_REQUEST' : 'ERR_BAD_RESPONSE';
    throw new AxiosError(`Request failed with status code ${status}`, kind, config, request, response);
  }
  // A kit error is an axios error too, so that interceptors which refresh a session or retry still work.
  const message = messageFor(ending, messages);
  const error = new AxiosError(message, code, config, request, response);
  throw Object.assign(error, submitOnceError(code, message, cause ? { cause } : {}));
}
