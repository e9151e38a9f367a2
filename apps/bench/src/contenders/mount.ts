import type { Express } from 'express';
import type { Redis } from 'ioredis';

/** What every contender's route runs: it counts itself, and gives the answer's body. */
export type Pay = () => object;

export interface GuardSetup {
  app: Express;
  pay: Pay;
  port: number;
  /** Absent where the contender is to use the Redis client that its own docs use. */
  ioredis: Redis | undefined;
  /** False sends the answer without waiting for it to be stored. */
  awaitsStore: boolean;
}

/** Mounts `POST /pay`. */
export type Mount = (setup: GuardSetup) => void | Promise<void>;

export const DAY_SECONDS = 86_400;
