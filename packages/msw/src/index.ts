export { mockGuard, type MockGuard, type MockGuardOptions } from './mock-guard.js';
export type { GuardedInfo, GuardedResolver } from './resolve-run.js';
