export type { GuardEvent } from './events.js';
export { memoryStore, type MemoryStoreOptions } from './memory-store.js';
export type {
  Answer,
  AnswerHeaders,
  Claim,
  ClaimResult,
  Fingerprints,
  Lifetimes,
  Standing,
  StoredAnswer,
  SubmissionStore,
} from './store.js';
