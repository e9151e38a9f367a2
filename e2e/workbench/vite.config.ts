import { defaultClientConditions, defineConfig } from 'vite';

export default defineConfig({
  resolve: { conditions: ['submit-once-source', ...defaultClientConditions] },
  build: {
    minify: false,
    chunkSizeWarningLimit: Infinity,
    rolldownOptions: {
      checks: { moduleLevelDirective: false }, // The hook's 'use client' is for server-component bundlers.
      input: 'page/hydrate.tsx',
      output: { entryFileNames: '[name].js' },
    },
  },
});
