import { nanoid } from 'nanoid';
import { describe, expect, test } from 'vitest';

export const newId = (shard = nanoid(1)) => shard + nanoid(22);
export const answer = (text: string) => ({
  status: 201,
  headers: { 'x-a': ['é', '2'] },
  body: Buffer.from(text),
});

export const claimOn = (id = newId(), lifetimes = {}) => ({
  id,
  attempt: nanoid(10),
  route: 'r'.repeat(22),
  body: 'b'.repeat(22),
  lifetimes: { tokenTtlMs: 60_000, resultTtlMs: 60_000, leaseMs: 60_000, ...lifetimes },
});

/** What every submission store must do. */
export function storeContract(getStore: () => any) {
  async function running(lifetimes = {}) {
    const store = getStore();
    const claim = claimOn(newId(), lifetimes);
    const next = newId(claim.id[0]);
    await store.issue(claim.id, 60_000);
    expect(await store.claim(claim, next)).toEqual({ state: 'claimed', nextIssued: true });
    const state = async (id = claim.id) => (await store.read(id)).state;
    return { store, claim, next, state, rival: claimOn(claim.id) };
  }

  async function lapsed() {
    const run = await running({ leaseMs: 20 });
    await expect.poll(() => run.state()).toBe('unknown');
    return run;
  }

  describe('the store contract', () => {
    test('a token that was never issued, or has expired, cannot be claimed', async () => {
      const store = getStore();
      const claim = claimOn();
      const next = newId(claim.id[0]);
      expect(await store.claim(claim, next)).toEqual({ state: 'invalid', intactMs: expect.any(Number) });
      await store.issue(claim.id, 20);
      await expect.poll(async () => (await store.read(claim.id)).state).toBe('invalid');
      expect((await store.claim(claim, next)).state).toBe('invalid');
      expect((await store.read(next)).state).toBe('invalid');
    });

    test('one of many concurrent claims is granted, and only it issues a token', async () => {
      const store = getStore();
      const id = newId();
      await store.issue(id, 60_000);
      const nexts = Array.from({ length: 300 }, () => newId(id[0]));
      const results = await Promise.all(nexts.map((next) => store.claim(claimOn(id), next)));
      const issued = await Promise.all(
        nexts.map(async (next) => (await store.read(next)).state === 'issued'),
      );
      expect(results.filter(({ state }) => state === 'running')).toHaveLength(299);
      expect(issued).toEqual(results.map(({ state }) => state === 'claimed'));
    });

    test('an answer comes back byte for byte', async () => {
      const { store, claim, rival, next } = await running();
      const stored = { ...answer(''), body: Uint8Array.from({ length: 70_000 }, (_, i) => i + 10) };
      expect([await store.finish(claim, stored), await store.finish(claim, stored)]).toEqual([true, true]);
      const found = await store.claim(rival, next);
      expect(found).toMatchObject({ state: 'done', route: claim.route, body: claim.body });
      expect({ ...found.answer, body: [...found.answer.body] }).toEqual({
        ...stored,
        body: [...stored.body],
      });
    });

    test('an answer that was not kept leaves its status', async () => {
      const { store, claim } = await running();
      await store.finish(claim, { status: 200 });
      expect((await store.read(claim.id)).answer).toEqual({ status: 200 });
    });

    test('a finished record expires, and its token stays spent', async () => {
      const { store, claim, state } = await running({ resultTtlMs: 20 });
      await store.finish(claim, answer('a'));
      await expect.poll(() => state()).toBe('invalid');
    });

    test('only the owner changes a running record', async () => {
      const { store, rival, state } = await running();
      await store.release(rival);
      await store.abandon(rival);
      const steps = [
        store.renew(rival),
        store.adopt(rival),
        store.takeOver(rival),
        store.finish(rival, answer('a')),
      ];
      expect(await Promise.all(steps)).toEqual([false, false, false, false]);
      expect(await state()).toBe('running');
    });

    test("a release makes a token valid again, but makes no token of a caller's own key", async () => {
      const { store, claim, state } = await running();
      await store.release(claim);
      expect(await state()).toBe('issued');

      const own = claimOn();
      expect(await store.claim(own)).toEqual({ state: 'claimed', nextIssued: false });
      await store.release(own);
      expect(await state(own.id)).toBe('invalid');
    });

    test('a lapsed lease is unknown, and is not granted to another claim', async () => {
      const { store, rival, next } = await lapsed();
      expect((await store.claim(rival, next)).state).toBe('unknown');
      expect((await store.claim(rival)).state).toBe('unknown');
    });

    test('a late owner can still renew and finish', async () => {
      const { store, claim, state } = await lapsed();
      expect(await store.renew({ ...claim, lifetimes: { ...claim.lifetimes, leaseMs: 60_000 } })).toBe(true);
      expect(await state()).toBe('running');
      expect(await store.finish(claim, answer('late'))).toBe(true);
    });

    test('a late owner changes nothing once a recovery has taken over', async () => {
      const { store, claim, rival, state } = await lapsed();
      expect(await store.takeOver({ ...rival, route: 'x'.repeat(22) })).toBe(false);
      expect(await store.takeOver(rival)).toBe(true);
      await store.release(claim);
      expect([await store.renew(claim), await store.finish(claim, answer('late'))]).toEqual([false, false]);
      expect(await state()).toBe('running');
    });

    test('an answer is stored even if its record was lost', async () => {
      const store = getStore();
      const claim = claimOn();
      await store.issue(claim.id, 60_000);
      expect(await store.finish(claim, answer('a'))).toBe(true);
      expect((await store.claim(claimOn(claim.id), newId(claim.id[0]))).state).toBe('done');
    });

    test('the intact time grows', async () => {
      const store = getStore();
      const id = newId();
      const { intactMs } = await store.read(id);
      await expect.poll(async () => (await store.read(id)).intactMs).toBeGreaterThan(intactMs + 20);
    });
  });
}
