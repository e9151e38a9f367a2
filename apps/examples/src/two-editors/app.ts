import type { Client } from '@libsql/client';
import express, { type Express, type Request } from 'express';
import { ifMatch, setVersion, versionConflict } from 'submit-once/express';

export const SCHEMA =
  'CREATE TABLE notes (id TEXT PRIMARY KEY, text TEXT NOT NULL, version INTEGER NOT NULL)';

type Note = { text: string; version: number };

export function createApp(db: Client): Express {
  const app = express().use(express.json());

  async function load(id: string): Promise<Note | undefined> {
    const { rows } = await db.execute('SELECT text, version FROM notes WHERE id = ?', [id]);
    return rows[0] as Note | undefined;
  }

  app.get('/notes/:id', async (req, res) => {
    const note = await load(req.params.id);
    if (note) setVersion(res, note.version).json({ text: note.text });
    else res.sendStatus(404);
  });

  app.put(
    '/notes/:id',
    ifMatch(async (req: Request<{ id: string }>, res, version) => {
      const text: unknown = req.body?.text;
      if (typeof text !== 'string') return res.sendStatus(400);
      const { rows } = await db.execute(
        'UPDATE notes SET text = ?, version = version + 1 WHERE id = ? AND version = ? RETURNING version',
        [text, req.params.id, version],
      );
      if (!rows[0]) throw versionConflict((await load(req.params.id))?.version);
      return setVersion(res, Number(rows[0]['version'])).json({ text });
    }),
  );
  return app;
}
