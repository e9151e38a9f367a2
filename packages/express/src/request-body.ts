import type { Request } from 'express';
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { canonicalJson } from '../../core/src/canonical-json.js';
import { KEY_FIELD } from '../../core/src/headers.js';
import { setupError } from '../../core/src/options.js';
import { sha256 } from '../../server/src/sha256.js';

/** A file as multer describes it. */
interface Upload {
  fieldname?: string;
  originalname?: string;
  buffer?: Uint8Array;
  path?: string;
}

interface WithUploads {
  file?: Upload;
  files?: Upload[] | Record<string, Upload | Upload[]>;
}

export function hasBody({ headers }: Request): boolean {
  return headers['transfer-encoding'] !== undefined || Number(headers['content-length']) > 0;
}

export const keyField = (req: Request): unknown =>
  (req.body as Record<string, unknown> | null | undefined)?.[KEY_FIELD];

/** The text that stands for a parsed body. Raw bytes are hashed as they are. */
export function canonicalBody(body: unknown): string {
  if (body instanceof Uint8Array) return `bytes:${sha256(body)}`;
  const hasKeyField = typeof body === 'object' && body !== null && KEY_FIELD in body;
  return canonicalJson(hasKeyField ? { ...body, [KEY_FIELD]: undefined } : body);
}

async function contentHash({ buffer, path }: Upload): Promise<string> {
  if (buffer) return sha256(buffer);
  if (!path) {
    throw setupError(
      "The guard cannot read this upload: it knows multer's memory and disk storage. " +
        'Say what makes two requests the same with guard.protect({ fingerprint }, handler).',
    );
  }
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk as Buffer);
  return hash.digest('base64url');
}

async function withUploads(fields: string, { file, files = [] }: WithUploads): Promise<string> {
  const uploads = [...(file ? [file] : []), ...Object.values(files ?? []).flat()];
  // The order of fields does not matter; the order of one field's files does.
  const byField = new Map<string | undefined, unknown[]>();
  for (const upload of uploads) {
    if (!byField.has(upload.fieldname)) byField.set(upload.fieldname, []);
    byField.get(upload.fieldname)!.push([upload.originalname, await contentHash(upload)]);
  }
  return uploads.length === 0 ? fields : `${fields}\n${canonicalJson(Object.fromEntries(byField))}`;
}

/** The default fingerprint's text: the parsed body, and the name and content of each uploaded file. */
export function canonicalRequestBody(req: Request): string | Promise<string> {
  const fields = canonicalBody(req.body);
  const { file, files } = req as WithUploads;
  return file || files ? withUploads(fields, { file, files }) : fields;
}
