/** Why the server turned a request away. docs/errors.md says what to do about each. */
export type RefusalCode =
  | 'token-missing'
  | 'token-malformed'
  | 'subject-missing'
  | 'in-progress'
  | 'outcome-unknown'
  | 'token-invalid'
  | 'result-not-kept'
  | 'body-unread'
  | 'token-reused'
  | 'locked'
  | 'rate-limited'
  | 'version-conflict'
  | 'version-required'
  | 'store-unavailable';

/** The values of the `Idempotency-Status` header. */
export type IdempotencyStatus = 'executed' | 'replayed' | 'unspent' | RefusalCode;

/** The `code` of an error that the kit throws. */
export type ErrorCode = 'duplicate' | 'earlier-succeeded' | 'unguarded' | 'lock-lost' | RefusalCode;
