'use client';

export type { Messages } from '../../client/src/messages.js';
export type {
  Submit,
  SubmitConfig,
  SubmitError,
  SubmitErrorCode,
  SubmitFunction,
  SubmitOptions,
  SubmitResponse,
  SubmitStatus,
} from './types.js';
export { useBusy } from './use-busy.js';
export { useSubmit } from './use-submit.js';
