import fc from 'fast-check';
import { expect, test } from 'vitest';
import { messageFor } from './messages.js';
import { en } from './messages/en.js';
import { afterReload, needsLookUp, nextStep } from './outcome-rules.js';

const refusal = (code, status) => ({ status, mark: code, code });
const reply = fc.constantFrom(
  ...[0, 200, 302, 401, 408, 429, 502].map((status) => ({ status })),
  ...[201, 402].flatMap((status) => ['executed', 'replayed'].map((mark) => ({ status, mark }))),
  { status: 422, mark: 'unspent' },
  refusal('in-progress', 409),
  refusal('outcome-unknown', 409),
  refusal('token-reused', 422),
  refusal('store-unavailable', 503),
  ...[0, 1e9].map((intactMs) => ({ ...refusal('token-invalid', 410), intactMs })),
);
const kept = { token: 't', under: 'intent', requests: [], doubts: 1, succeeded: false, since: 0, at: 0 };
const facts = fc
  .record({
    reply,
    found: fc.option(reply, { nil: undefined }),
    kept: fc.constantFrom(kept, { ...kept, doubts: 2 }),
    oneBody: fc.boolean(),
    now: fc.constantFrom(-5, 5),
  })
  .map((given: any) => (needsLookUp(given.reply, given.kept) ? given : { ...given, found: undefined }));
const isAnswer = (given) => given?.mark === 'executed' || given?.mark === 'replayed';
const always = (check) => fc.assert(fc.property(facts, check), { numRuns: 3000 });

test('an intent succeeds only on an answer that the guard gave to this body', () =>
  always((given) => {
    const isProved = isAnswer(given.reply) || (isAnswer(given.found) && given.oneBody);
    expect(nextStep(given).ending.outcome !== 'succeeded' || isProved).toBe(true);
  }));

test('an intent loses its token only to a definite failure, or with proof that nothing ran', () =>
  always((given) => {
    const declined = [given.reply, given.found].some((one) => isAnswer(one) && one.status === 402);
    const neverRan = given.reply.intactMs > 5 && given.now >= 0 && given.kept.doubts === 1;
    expect(nextStep(given).change !== 'dropped' || declined || neverRan).toBe(true);
  }));

test('a message for an unknown outcome never leaves it at "not accepted"', () =>
  always((given) => {
    const { ending } = nextStep(given);
    const denials = [en.unspent, en.refused, en['subject-missing'], en['rate-limited'], en['token-invalid']];
    expect(ending.outcome === 'unknown' && denials.includes(messageFor(ending))).toBe(false);
  }));

test('a stored redirect is done, but is no result to show after a reload', () => {
  expect(afterReload(kept as never, { status: 303, mark: 'replayed' })).toMatchObject({
    change: 'succeeded',
    ending: { reason: 'result-not-kept' },
  });
});
