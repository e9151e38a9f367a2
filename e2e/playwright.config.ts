import { defineConfig } from '@playwright/test';
import { programPath } from '../scripts/programs.js';

export default defineConfig({
  testMatch: '*.spec.ts',
  globalSetup: './support/build-pages.ts',
  fullyParallel: true,
  workers: 2,
  retries: 0,
  forbidOnly: true,
  timeout: 90_000,
  expect: { timeout: 30_000 },
  reporter: 'list',
  use: {
    launchOptions: {
      executablePath: programPath('chromium'),
      args: [
        // A loopback address is a secure context. This name gives the tests an origin that is not.
        '--host-resolver-rules=MAP shop.test 127.0.0.1',
        '--no-proxy-server',
        '--disable-gpu',
        '--disable-quic',
        '--disable-background-networking',
        '--disable-component-update',
      ],
    },
  },
});
