export { mockGuard, type MockGuard, type MockGuardOptions } from './mock-guard.js';
export type { GuardedInfo, GuardedResolver, Recover } from './resolve-run.js';
