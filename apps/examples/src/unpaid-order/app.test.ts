import { expect, test } from 'vitest';
import { runMain } from '../../test/run-main.js';

test('an unpaid order expires once, an extended one later, and a paid one never', async () => {
  expect((await runMain('unpaid-order')).match(/\w+'s order: .+/g)!.slice(3)).toEqual([
    "Ann's order: paid",
    "Bob's order: given more time",
    "Cat's order: expired",
    "Bob's order: expired",
    "Cat's order: cannot be paid",
  ]);
});
