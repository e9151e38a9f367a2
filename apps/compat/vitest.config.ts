import { defineConfig } from 'vitest/config';

// The files end in .spec.ts, which keeps them out of `npm test`: they need the npm registry.
export default defineConfig({
  root: import.meta.dirname,
  cacheDir: '../../node_modules/.vite',
  test: {
    include: ['package/*.spec.ts'],
    globalSetup: 'package/pack-once.ts',
    maxWorkers: 2,
    testTimeout: 600_000,
    hookTimeout: 600_000,
    expect: { requireAssertions: true },
  },
});
