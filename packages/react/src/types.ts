import type { CSSProperties, KeyboardEvent, MouseEvent, SyntheticEvent } from 'react';
import type { Client } from '../../client/src/client.js';
import type { Messages, Reason } from '../../client/src/messages.js';
import type { RequestOptions } from '../../client/src/types.js';

/** `unknown` means that the submit may or may not have taken effect. */
export type SubmitStatus = 'idle' | 'pending' | 'succeeded' | 'failed' | 'unknown';

/** The second argument of the submit function. Pass it on as the axios request's config. */
export interface SubmitConfig {
  submitOnce: RequestOptions;
}

/** What {@link useSubmit} runs. It takes what `submit` was given, and the config for the one request that it makes. */
export type SubmitFunction<Input, Data> = (input: Input, config: SubmitConfig) => Data | Promise<Data>;

/** An axios response, as far as the hook knows it. */
export interface SubmitResponse {
  status: number;
  headers: Record<string, unknown>;
  data: unknown;
}

/** Why a submit did not succeed: a kit error's code, or a kind of HTTP or network failure. */
export type SubmitErrorCode = Reason;

/** A failure in words that a page can show as they are. */
export interface SubmitError extends Error {
  code: SubmitErrorCode;
  /** What the submit function threw. */
  cause: unknown;
  response?: SubmitResponse;
}

/** The options of {@link useSubmit}. */
export interface SubmitOptions<Data> {
  /** What `dedupe` returned. Required with `intent`. */
  client?: Client;
  /** Names the one thing being submitted, such as `pay:cart-17`. A new intent starts again at `idle`. */
  intent?: string;
  /** The words of `error.message`. Default: the client's, or else English. */
  messages?: Partial<Messages>;
  /** Called when a submit succeeds, but not for an outcome that is looked up on mount. */
  onSuccess?: (data: Data) => void;
  /** Called when a submit ends as `failed` or `unknown`, but not for an outcome that is looked up on mount. */
  onError?: (error: SubmitError, status: 'failed' | 'unknown') => void;
}

/** After a look-up on mount, `data` is the stored response, whatever the submit function returns. */
export type Restored<Data> = Data extends SubmitResponse ? Data : SubmitResponse;

export type SubmitState<Data> =
  | { status: 'idle' | 'pending'; data?: undefined; error?: undefined; restored?: undefined }
  | { status: 'succeeded'; data: Data; error?: undefined; restored: false }
  | { status: 'succeeded'; data: Restored<Data>; error?: undefined; restored: true }
  | { status: 'failed' | 'unknown'; data?: undefined; error: SubmitError; restored: boolean };

export interface SubmitActions<Input> {
  /** Calls the submit function, unless a submit is pending. Resolves when that has ended, however it did. */
  submit: (input: Input) => Promise<void>;
  /** Goes back to `idle`. The token stays kept. */
  reset: () => void;
  /** Forgets the token and goes back to `idle`: a person's explicit "try again anyway". */
  discard: () => void;
}

export interface FormProps {
  onSubmit: (event: SyntheticEvent<HTMLFormElement>) => void;
  onKeyDown: (event: KeyboardEvent) => void;
}

export interface ButtonProps {
  'aria-disabled': boolean;
  'data-status': SubmitStatus;
  style?: CSSProperties;
  onClick: (event: MouseEvent) => void;
}

/** What {@link useSubmit} returns. */
export type Submit<Input, Data> = SubmitState<Data> &
  SubmitActions<Input> & {
    /** Spread on a `<form>`, to submit its FormData. Only for a submit function that takes FormData. */
    formProps: FormData extends Input ? FormProps : [Input] extends [void] ? FormProps : never;
    /** Spread on the submit button. */
    buttonProps: ButtonProps;
  };
