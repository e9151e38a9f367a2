export type { GuardEvent } from '../../server/src/events.js';
export type { GuardOptions } from './guard-options.js';
export { createGuard, type Guard } from './guard.js';
export type { ProtectOptions } from './protect.js';
export { submissionOf } from './submission-of.js';
export type { Submission } from '../../server/src/run.js';
export type { TokensOptions } from './tokens.js';
