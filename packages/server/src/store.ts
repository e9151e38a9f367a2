/** Header values by name. A stored answer's names are in lower case. */
export type AnswerHeaders = Record<string, string | string[]>;

/** An HTTP answer, free of any framework. */
export interface Answer {
  status: number;
  headers: AnswerHeaders;
  body: Uint8Array;
}

/** A run's answer as it is stored. One that was over `maxResultBytes` keeps only its status. */
export type StoredAnswer = Answer | { status: number; body?: undefined };

export const FINGERPRINT_LENGTH = 22;
export const ATTEMPT_LENGTH = 10;

/** Digests of a request, each of {@link FINGERPRINT_LENGTH} base64url characters. */
export interface Fingerprints {
  /** Of the method and URL. */
  route: string;
  body: string;
}

/** Where a submission stands. A running record whose lease has lapsed reads as `unknown`. */
export type Standing =
  | { state: 'issued' }
  | { state: 'invalid'; intactMs: number }
  | ({ state: 'running' } & Fingerprints)
  | ({ state: 'unknown' } & Fingerprints)
  | ({ state: 'done'; answer: StoredAnswer } & Fingerprints);

/** The guard's options that say when a store's entries expire. */
export interface Lifetimes {
  tokenTtlMs: number;
  resultTtlMs: number;
  leaseMs: number;
}

/** One arrival's hold on a submission. */
export interface Claim extends Fingerprints {
  /** The submission's id: 23 base64url characters, of which the first picks the shard. */
  id: string;
  /** Tells this arrival from every other: {@link ATTEMPT_LENGTH} base64url characters. */
  attempt: string;
  lifetimes: Lifetimes;
}

/** A grant, or else where the submission stands. */
export type ClaimResult = { state: 'claimed'; nextIssued: boolean } | Standing;

/**
 * What the state machine needs from a store. Each step is atomic and safe to repeat, and changes a record
 * only for the attempt that owns it. A step that cannot be done rejects.
 */
export interface SubmissionStore {
  /** Makes a token valid. */
  issue(id: string, tokenTtlMs: number): Promise<void>;
  /** Changes nothing. */
  read(id: string): Promise<Standing>;
  /**
   * Deletes the token, writes the running record and issues `nextId`, which is on the same shard.
   * Without `nextId` the key is the caller's own, and needs no token.
   */
  claim(claim: Claim, nextId?: string): Promise<ClaimResult>;
  /** Starts a recovery, if the submission is still unknown and has the claim's fingerprints. */
  takeOver(claim: Claim): Promise<boolean>;
  /** Turns a recovery into an ordinary run of the claim's body. */
  adopt(claim: Claim): Promise<boolean>;
  /** Extends the lease, even a lapsed one, unless a recovery has taken over. */
  renew(claim: Claim): Promise<boolean>;
  /** Stores the answer, even if the record was lost, unless a recovery has taken over. */
  finish(claim: Claim, answer: StoredAnswer): Promise<boolean>;
  /** Marks the outcome unknown. */
  abandon(claim: Claim): Promise<void>;
  /** Undoes the claim: a run's token is valid again, and a recovery is unknown again. */
  release(claim: Claim): Promise<void>;
  /** Starts whatever upkeep the store needs, and returns the function that stops it. */
  open?(): () => void;
}
