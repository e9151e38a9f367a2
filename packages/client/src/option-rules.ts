import { optional, type Rule } from '../../core/src/options.js';
import { en } from './messages/en.js';

/** The options that `dedupe` and `useSubmit` have in common. */
export const clientRule: Rule = optional([
  'what dedupe returned',
  (value) => !!(value as { core?: unknown } | null)?.core,
]);

export const messagesRule: Rule = optional([
  'an object of messages by code',
  (value) =>
    typeof value === 'object' &&
    value !== null &&
    Object.entries(value).every(([code, words]) => code in en && typeof words === 'string'),
]);
