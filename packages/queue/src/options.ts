import { aFunction, aString, having, optional, wholeNumber, type Rule } from '../../core/src/options.js';
import { SUBMISSION_RULES } from '../../server/src/settings.js';
import { aDelay } from './jobs.js';
import type { AddOptions, QueueOptions, WorkOptions } from './types.js';

const { store, resultTtlMs, leaseMs, maxRunMs, storeTimeoutMs, maxResultBytes } = SUBMISSION_RULES;

export const QUEUE_RULES: Record<keyof QueueOptions, Rule> = {
  name: aString,
  redis: having('defineCommand', 'an ioredis client (Redis or Cluster)'),
  store,
  resultTtlMs,
  leaseMs,
  maxRunMs,
  storeTimeoutMs,
  maxResultBytes,
  onError: optional(aFunction),
};

export const ADD_RULES: Record<keyof AddOptions, Rule> = { delayMs: optional(aDelay) };

export const WORK_RULES: Record<keyof WorkOptions, Rule> = {
  recover: optional(aFunction),
  concurrency: optional(wholeNumber(1)),
};
