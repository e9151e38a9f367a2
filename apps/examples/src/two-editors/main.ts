import { createClient } from '@libsql/client';
import { listen } from '../../../../test/support/listen.js';
import { createApp, SCHEMA } from './app.js';

const db = createClient({ url: ':memory:' });
await db.batch([SCHEMA, "INSERT INTO notes VALUES ('shopping', 'milk', 1)"]);
const server = await listen(createApp(db));

type LoadedNote = { text: string; tag: string };

async function load(who: string): Promise<LoadedNote> {
  const answer = await fetch(`${server.url}/notes/shopping`);
  const note = { text: ((await answer.json()) as { text: string }).text, tag: answer.headers.get('ETag')! };
  console.log(`${who} loads "${note.text}" at version ${note.tag}`);
  return note;
}

async function append(who: string, note: LoadedNote, item: string): Promise<void> {
  const text = `${note.text}, ${item}`;
  const { status, statusText, headers } = await fetch(`${server.url}/notes/shopping`, {
    method: 'PUT',
    headers: { 'Content-Type': 'application/json', 'If-Match': note.tag },
    body: JSON.stringify({ text }),
  });
  console.log(
    `${who} saves "${text}": ${status} ${statusText}, the note is at version ${headers.get('ETag')}`,
  );
}

const [anns, bobs] = [await load('Ann'), await load('Bob')];
await append('Ann', anns, 'eggs');
await append('Bob', bobs, 'tea');
await append('Bob', await load('Bob'), 'tea');
await server.stop();
db.close();
