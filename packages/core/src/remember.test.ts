import { expect, test, vi } from 'vitest';
import { remembering } from './remember.js';

test('work is done once for a key that recurs, but neither many keys nor long ones are held on to', () => {
  const remember = remembering();
  const make = vi.fn((key) => key.toUpperCase());
  expect(['a', 'b', 'a'].map((key) => remember(key, make))).toEqual(['A', 'B', 'A']);
  expect(make).toHaveBeenCalledTimes(2);

  for (let i = 0; i < 100; i++) remember(`key ${i}`, make);
  make.mockClear();
  for (const key of ['a', 'x'.repeat(3000), 'x'.repeat(3000)]) remember(key, make);
  expect(make).toHaveBeenCalledTimes(3);
});
