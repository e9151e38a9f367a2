import { createClient, type Client } from '@libsql/client';
import { pathToFileURL } from 'node:url';

/** Opens a SQLite file that other processes may have open too, and creates the tables that it lacks. */
export async function openDatabase(file: string, schema: string): Promise<Client> {
  const db = createClient({ url: pathToFileURL(file).href, timeout: 5000 });
  await db.executeMultiple(`PRAGMA journal_mode = WAL; ${schema}`);
  return db;
}
