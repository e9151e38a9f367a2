import { canonicalJson } from '../../core/src/canonical-json.js';
import { KEY_FIELD } from '../../core/src/headers.js';
import type { Digest } from '../../server/src/identity.js';

export interface ReadBody {
  canonical: string | Uint8Array;
  /** The form field that carries the token, if there is one. */
  keyField?: unknown;
}

const bytesOf = async (source: Blob | Request): Promise<Uint8Array> =>
  new Uint8Array(await source.arrayBuffer());

async function readForm(form: FormData, digest: Digest): Promise<ReadBody> {
  const fields = new Map<string, unknown[]>();
  for (const [name, value] of form) {
    if (!fields.has(name)) fields.set(name, []);
    fields.get(name)!.push(typeof value === 'string' ? value : [value.name, digest(await bytesOf(value))]);
  }
  const { [KEY_FIELD]: keyField, ...others } = Object.fromEntries(fields);
  return { canonical: canonicalJson(others), keyField };
}

/** Does for a Fetch request what body parsers do for Express, and leaves the body for the resolver. */
export async function readBody(request: Request, digest: Digest): Promise<ReadBody> {
  const type = request.headers.get('Content-Type') ?? '';
  try {
    if (/json/i.test(type)) return { canonical: canonicalJson(await request.clone().json()) };
    if (/form/i.test(type)) return await readForm(await request.clone().formData(), digest);
  } catch {
    // Not what its type says: the resolver decides what that means.
  }
  return { canonical: await bytesOf(request.clone()) };
}
