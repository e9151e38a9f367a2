export { canonicalJson } from './canonical-json.js';
export type { ErrorCode, IdempotencyStatus, RefusalCode } from './codes.js';
export { isSubmitOnceError, type SubmitOnceError } from './errors.js';
export * from './headers.js';
