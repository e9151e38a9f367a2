import type { InternalAxiosRequestConfig } from 'axios';
import { identify } from '../../client/src/identity.js';
import type { Body, Write } from '../../client/src/types.js';
import { KEY_FIELD, KEY_HEADER } from '../../core/src/headers.js';
import type { Address } from './locate.js';

// Other headers are left out on purpose: a trace id or a timestamp would make every click differ.
const TELLING_HEADER = new RegExp(`^(authorization|cookie|content-range|${KEY_HEADER})$`, 'i');

// By tag, because a value from another frame, or from jsdom, fails `instanceof`.
const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

/**
 * The body to compare, and the data to send. Data that can change is copied, since the app may fill
 * it anew while this request still waits for a token.
 */
export function readBody({ data, headers }: InternalAxiosRequestConfig): { body?: Body; data: unknown } {
  if (typeof data !== 'object' || data === null) {
    return { body: { text: String(data ?? ''), type: String(headers.getContentType()), bytes: [] }, data };
  }
  const tag = tagOf(data);
  if (tag === 'Blob' || tag === 'File') {
    return { body: { text: `${tag} ${(data as Blob).size}`, type: '', bytes: [data as Blob] }, data };
  }
  if (tag === 'ArrayBuffer' || tag === 'Uint8Array') {
    // A Buffer's own `slice` does not copy.
    const copy =
      tag === 'ArrayBuffer' ? (data as ArrayBuffer).slice(0) : Uint8Array.prototype.slice.call(data);
    return {
      body: { text: `Bytes ${copy.byteLength}`, type: '', bytes: [new Uint8Array(copy)] },
      data: copy,
    };
  }
  // The form-data package has the same tag, but is a stream.
  if (tag !== 'FormData' || !(Symbol.iterator in data)) return { data };

  const copy = new (data.constructor as typeof FormData)();
  const fields = [...(data as FormData)];
  for (const [name, value] of fields) copy.append(name, value);
  const bytes: Blob[] = [];
  const described = fields
    .sort(([a], [b]) => +(a > b) - +(a < b))
    .map(([name, value]) => {
      if (typeof value === 'string') return [name, value];
      bytes.push(value);
      return [name, value.name, value.type, value.size];
    });
  return { body: { text: tag + JSON.stringify(described), type: '', bytes }, data: copy };
}

export const isAborted = ({ signal, cancelToken }: InternalAxiosRequestConfig): boolean =>
  !!(signal?.aborted || cancelToken?.reason);

/** Whether the app has set a key itself, in the header or in a form's hidden field. */
export function hasOwnKey({ headers, data }: InternalAxiosRequestConfig): boolean {
  if (headers.has(KEY_HEADER)) return true;
  if (tagOf(data) === 'FormData') return !!(data as Partial<FormData>).has?.(KEY_FIELD);
  if (typeof data !== 'string' || !data.includes(KEY_FIELD)) return false;
  try {
    return KEY_FIELD in Object(JSON.parse(data));
  } catch {
    return new URLSearchParams(data).has(KEY_FIELD);
  }
}

export function describeWrite(
  config: InternalAxiosRequestConfig,
  address: Address,
  body: Body | undefined,
): Write {
  const { method = '', headers, auth, socketPath, submitOnce } = config;
  const telling = Object.keys(headers)
    .filter((name) => TELLING_HEADER.test(name))
    .map((name) => `${name.toLowerCase()}: ${String(headers[name])}`);
  let identity: Promise<string> | undefined;
  const write: Write = {
    method,
    path: address.path,
    query: address.query,
    range: telling.find((line) => line.startsWith('content-range')),
    body,
    context: `${telling.sort().join('\n')}\n${address.username} ${socketPath} ${auth && JSON.stringify(auth)}`,
    intent: submitOnce ? submitOnce.intent : undefined,
    repeatable: submitOnce ? submitOnce.repeatable : undefined,
    isAborted: () => isAborted(config),
    identity: () => (identity ??= identify(write)),
  };
  return write;
}
