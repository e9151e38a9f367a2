import { defaultClientConditions, defineConfig } from 'vite';

export default defineConfig({
  // Inside this repository the kit is read from its source. An app that installs it needs no such line.
  resolve: { conditions: ['submit-once-source', ...defaultClientConditions] },
  build: {
    // One stylesheet with a fixed name, so that the server-rendered pages can link to it.
    cssCodeSplit: false,
    rolldownOptions: {
      checks: { moduleLevelDirective: false }, // The hook's 'use client' is for server-component bundlers.

      input: ['index.html', 'lab.html', 'lab-tab.html'],
      output: { assetFileNames: 'assets/[name][extname]' },
    },
  },
});
