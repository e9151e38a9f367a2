import { expect, test, vi } from 'vitest';
import { gate } from '../../../test/support/until.js';
import { createRepeatWindow } from './repeat-window.js';

const upload = (identity) =>
  ({
    method: 'post',
    path: '/files',
    query: '',
    body: { text: 'File 9', type: '', bytes: [] },
    context: '',
    isAborted: () => false,
    identity,
  }) as never;
const endingAs = (outcome) => ({ outcome, reply: { status: 0 } });

test('a write is sent if the one it repeats fails while their files are being compared', async () => {
  const window = createRepeatWindow({ windowMs: 5000 });
  const comparing = gate();
  const first = window.admit(
    upload(async () => 'same'),
    '',
    () => comparing.opened.then(() => endingAs('failed')),
  );
  const slowly = () => (comparing.open(), first.then(() => 'same'));
  const second = window.admit(upload(slowly), '', async () => endingAs('succeeded'));
  expect((await second).outcome).toBe('succeeded');
});

test('a write that cannot be sent fails alone, and the next has its turn', async () => {
  const window = createRepeatWindow({ windowMs: 5000 });
  const broken = vi.fn(() => {
    throw new Error('broken');
  });
  const calls = [broken, async () => endingAs('succeeded')].map((send) =>
    window.admit(
      upload(async () => 'same'),
      '',
      send,
    ),
  );
  expect(await Promise.allSettled(calls)).toMatchObject([
    { reason: { message: 'broken' } },
    { value: { outcome: 'succeeded' } },
  ]);
});
