import { setupWorker } from 'msw/browser';
import { handlers } from './handlers.js';

export async function startMocks(): Promise<void> {
  await setupWorker(...handlers).start();
}
