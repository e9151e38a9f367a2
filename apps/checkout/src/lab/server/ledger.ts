import { openDatabase } from '../../database.js';

export interface LabLedger {
  /** Gives the charge's number within its run. */
  charge(run: string, submissionId: string | null): Promise<number>;
  has(submissionId: string): Promise<boolean>;
}

/** Unlike the shop's provider, this ledger never deduplicates: each handler run leaves a row. */
export async function openLabLedger(file: string): Promise<LabLedger> {
  const db = await openDatabase(
    file,
    'CREATE TABLE IF NOT EXISTS charges (run TEXT NOT NULL, submission_id TEXT)',
  );
  return {
    async charge(run, submissionId) {
      const [, counted] = await db.batch(
        [
          ['INSERT INTO charges VALUES (?, ?)', [run, submissionId]],
          ['SELECT count(*) AS charges FROM charges WHERE run = ?', [run]],
        ],
        'write',
      );
      return counted?.rows[0]?.charges as number;
    },
    async has(submissionId) {
      const { rows } = await db.execute('SELECT 1 FROM charges WHERE submission_id = ?', [submissionId]);
      return rows.length > 0;
    },
  };
}
