import { expect, test } from 'vitest';
import { runMain } from '../../test/run-main.js';

test('three submits of one intent make one charge, and the script ends by itself', async () => {
  expect(await runMain('first-payment')).toBe('duplicate\nreceipt 1\nearlier-succeeded\ncharges: 1\n');
});
