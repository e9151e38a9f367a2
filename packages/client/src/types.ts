import type { ErrorCode, RefusalCode } from '../../core/src/codes.js';
import type { Kept } from './kept-format.js';
import type { Reason } from './messages.js';

export type Bytes = Blob | ArrayBuffer | ArrayBufferView;

/** A body that can be compared with another, and sent again. */
export interface Body {
  text: string;
  /** The Content-Type, which says whether the order of keys in `text` matters. */
  type: string;
  bytes: Bytes[];
}

/** The tokens that one caller is still using, by storage key. It outlives their entries in storage. */
export type Trail = Map<string, Kept>;

/** One call that changes something, described without axios. */
export interface Write {
  /** In lower case. */
  method: string;
  /** Origin and path. */
  path: string;
  query: string;
  /** The Content-Range, if this is one chunk of many. */
  range?: string;
  /** Absent for a stream. */
  body: Body | undefined;
  /** Headers that tell equal requests apart, credentials among them. They never key storage. */
  context: string;
  intent: string | undefined;
  repeatable: boolean | undefined;
  isAborted: () => boolean;
  /** The md5 of method, URL, range and body, worked out on first use. */
  identity: () => Promise<string>;
}

/** What came back from one send or look-up. */
export interface Reply {
  /** 0 if no whole answer came. For a stored answer, the status that it was first sent with. */
  status: number;
  /** The `Idempotency-Status` header. */
  mark?: string;
  /** Which of the kit's refusals this is. */
  code?: RefusalCode;
  nextToken?: string;
  intactMs?: number;
  /** The caller aborted the request, or its timeout passed. */
  abandoned?: boolean;
  /** It was aborted before it went out. */
  unsent?: boolean;
  /** The HTTP library's own response and error, which this package only hands on. */
  response?: unknown;
  error?: unknown;
}

/** How the client reaches the token endpoint. */
export interface Endpoint {
  /** Resolves with the parsed body of the token endpoint's answer. Calls `onSent` once past the app's interceptors. */
  fetchTokens: (count: number, onSent: () => void) => Promise<unknown>;
  /** Never rejects. */
  lookUp: (token: string) => Promise<Reply>;
  /** Settles as `work` does, or with nothing as soon as the caller aborts or times out. */
  unlessAbandoned: <T>(work: Promise<T>) => Promise<T | undefined>;
}

/** How the client reaches the server on behalf of one write. */
export interface Transport {
  /** Never rejects. */
  send: (token?: string) => Promise<Reply>;
  /** Present if this write is to carry a token. */
  tokens?: { endpoint: Endpoint; trail: Trail };
}

/** How a call ended. */
export interface Ending {
  outcome: 'succeeded' | 'failed' | 'unknown' | 'duplicate';
  /** The reply that the caller is given. */
  reply: Reply;
  /** Names the message to show. Absent after a plain success. */
  reason?: Reason;
  /** The call rejects with this code, whatever statuses the caller accepts. */
  rejectWith?: ErrorCode;
  cause?: unknown;
  /** This attempt was turned away, but an earlier one may have run. */
  earlierInDoubt?: boolean;
  /** On a cancelled repeat: how the first call ends. */
  first?: Promise<Ending>;
  /** Forgets the token that this call carried. */
  discard?: () => void;
}

/** The `submitOnce` option of one request. */
export interface RequestOptions {
  /**
   * Names the one thing that this request is for, such as `pay:cart-17`. All requests under it carry
   * one token, whatever their bodies. Default: the request's method, URL and body name it.
   */
  intent?: string;
  /** Never cancel this request as a repeat, and give it a token of its own. Default: false. */
  repeatable?: boolean;
  /** Not for apps: carries tokens from one attempt to the next. */
  trail?: Trail;
  /** Not for apps: tells `useSubmit` how the call ended. */
  report?: (ending: Ending) => void;
}

/** What `onEvent` is told. It never holds a token, a query or a body. */
export interface ClientEvent {
  type:
    | 'repeat-cancelled'
    | 'looking-up'
    | 'sent-again'
    | 'token-replaced'
    | 'token-unavailable'
    | 'outcome-unknown'
    | 'storage-failed';
  /** Absent on `storage-failed`, as are `path` and `intent`. */
  method?: string;
  path?: string;
  intent?: string;
}
