import { expect, test } from 'vitest';
import { runMain } from '../../test/run-main.js';

test("the second editor is refused, reloads, and loses none of the first one's change", async () => {
  expect((await runMain('two-editors')).trim().split('\n').slice(2)).toEqual([
    'Ann saves "milk, eggs": 200 OK, the note is at version "2"',
    'Bob saves "milk, tea": 412 Precondition Failed, the note is at version "2"',
    'Bob loads "milk, eggs" at version "2"',
    'Bob saves "milk, eggs, tea": 200 OK, the note is at version "3"',
  ]);
});
