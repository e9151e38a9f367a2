// Format 1 of a submission's record, which docs/stored-format.md describes:
//   '1' state route(22) body(22) attempt(10) leaseEnd(13) stamp      R running, V recovering, U unknown
//   '1' 'D'   route(22) body(22) status(3) headers(JSON) '\n' bytes  done
//   '1' 'N'   route(22) body(22) status(3)                           done, answer not kept
import { isUtf8 } from 'node:buffer';
import type { AnswerHeaders, Fingerprints, Standing, StoredAnswer } from '../../../server/src/store.js';
import type { Bytes } from '../script-calls.js';

const BODY_AT = 24;
const STATUS_AT = 46;
const HEADERS_AT = 49;
// ioredis writes a command faster if it holds no Buffer, which is worth decoding a short answer for.
const LONGEST_TEXT = 2048;

export function encodeFinished({ route, body }: Fingerprints, answer: StoredAnswer): Bytes {
  if (!answer.body) return `1N${route}${body}${answer.status}`;
  const head = `1D${route}${body}${answer.status}${JSON.stringify(answer.headers)}\n`;
  const bytes = answer.body;
  return bytes instanceof Buffer && bytes.length <= LONGEST_TEXT && isUtf8(bytes)
    ? head + bytes.toString()
    : Buffer.concat([Buffer.from(head), bytes]);
}

export function decodeRecord(record: Buffer): Standing {
  const start = record.toString('latin1', 0, HEADERS_AT);
  const format = start.slice(0, 2);
  const route = start.slice(2, BODY_AT);
  const body = start.slice(BODY_AT, STATUS_AT);
  const status = Number(start.slice(STATUS_AT));

  switch (format) {
    case '1R':
    case '1V':
      return { state: 'running', route, body };
    case '1U':
      return { state: 'unknown', route, body };
    case '1N':
      return { state: 'done', route, body, answer: { status } };
    case '1D': {
      const headersEnd = record.indexOf('\n', HEADERS_AT);
      const headers = JSON.parse(record.toString('utf8', HEADERS_AT, headersEnd)) as AnswerHeaders;
      return {
        state: 'done',
        route,
        body,
        answer: { status, headers, body: record.subarray(headersEnd + 1) },
      };
    }
    default:
      throw new Error(`A record has the format "${format}", which only a later submit-once can read.`);
  }
}
