import { expect, test } from 'vitest';
import { runMain } from '../../test/run-main.js';

test('a guesser is stopped after three tries, and the owner still gets in', async () => {
  const output = await runMain('limited-login');
  expect(output.match(/(?<=: )\d{3}/g)).toEqual(['401', '401', '401', '429', '429', '204']);
  expect(output).toMatch(/retry after \d+ s/);
});
