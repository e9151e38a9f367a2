import fc from 'fast-check';

// Property tests are repeatable; SEED=n explores other cases.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 1) });
