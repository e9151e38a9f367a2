export { createQueue } from './queue.js';
export type { AddOptions, JobContext, JobId, JobStatus, Queue, QueueOptions, WorkOptions } from './types.js';
