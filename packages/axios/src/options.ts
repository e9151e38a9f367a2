import type { InternalAxiosRequestConfig } from 'axios';
import type { Client } from '../../client/src/client.js';
import type { TokenStorage } from '../../client/src/kept-storage.js';
import type { Messages } from '../../client/src/messages.js';
import { clientRule, messagesRule } from '../../client/src/option-rules.js';
import type { ClientEvent, RequestOptions } from '../../client/src/types.js';
import {
  aBoolean,
  aFunction,
  aString,
  checkOptions,
  having,
  optional,
  setupError,
  wholeNumber,
} from '../../core/src/options.js';

/** The options of {@link dedupe}. */
export interface DedupeOptions {
  /** Where `guard.tokens()` is mounted, resolved like any URL of the instance. Default: no tokens. */
  tokenUrl?: string;
  /** Who is signed in. Required with `tokenUrl`. While it gives nothing, requests carry no token. */
  subject?: () => string | number | null | undefined;
  /** Which requests to the token endpoint's origin carry a token. Default: all. */
  tokenFor?: (config: InternalAxiosRequestConfig) => boolean;
  /** For how long after a successful request was sent its repeats are cancelled. Default: 5000. */
  windowMs?: number;
  /** The methods to deduplicate. Default: post, put, patch and delete. */
  methods?: string[];
  /** Where tokens are kept. Default: localStorage, or memory where there is none. */
  storage?: TokenStorage;
  /** The words of the kit's errors. Default: English. */
  messages?: Partial<Messages>;
  /** Called for cancelled repeats, look-ups and the like, for logs and metrics. */
  onEvent?: (event: ClientEvent) => void;
  /** Shares the window, tokens and options of an earlier `dedupe`. Takes no other option. */
  client?: Client;
}

const callback = optional(aFunction);

export function checkDedupeOptions(options: DedupeOptions): void {
  checkOptions('dedupe', options, {
    tokenUrl: optional(aString),
    subject: options?.tokenUrl ? aFunction : callback,
    tokenFor: callback,
    windowMs: optional(wholeNumber(0)),
    methods: optional(['a list of HTTP methods', (value) => Array.isArray(value) && value.every(aString[1])]),
    storage: optional(having('getItem', 'shaped like localStorage')),
    messages: messagesRule,
    onEvent: callback,
    client: clientRule,
  });
  if (options.client && Object.keys(options).length > 1) {
    throw setupError('dedupe takes no other option beside "client".');
  }
}

export function checkRequestOptions(options: RequestOptions): void {
  checkOptions('submitOnce', options, {
    intent: optional(aString),
    repeatable: optional(aBoolean),
    trail: optional(having('get', 'left alone')),
    report: callback,
  });
  if (options.intent && options.repeatable) {
    throw setupError('submitOnce takes "intent" or "repeatable", not both.');
  }
}
