import axios, { type AxiosError, type AxiosResponse } from 'axios';
import { en } from '../../client/src/messages/en.js';
import type { Reply } from '../../client/src/types.js';
import type { RefusalCode } from '../../core/src/codes.js';
import {
  INTACT_HEADER,
  NEXT_KEY_HEADER,
  ORIGINAL_STATUS_HEADER,
  STATUS_HEADER,
} from '../../core/src/headers.js';

function replyOf(response: AxiosResponse): Reply {
  const { headers } = response;
  const names = Object.keys(headers ?? {});
  // Built-in adapters give names in lower case, and custom ones may not.
  function header(name: string): string | undefined {
    const given = names.find(
      (other) => other.length === name.length && other.toLowerCase() === name.toLowerCase(),
    );
    return given && (headers[given] as string);
  }
  const mark = header(STATUS_HEADER);
  if (!mark) return { status: response.status, response };

  // A refusal by a lock or a version check inside the guard is marked unspent, and named in its body.
  const code =
    mark === 'unspent' ? /"code":"(locked|rate-limited|version-\w+)"/.exec(String(response.data))?.[1] : mark;
  const status = Number(header(ORIGINAL_STATUS_HEADER) ?? response.status);
  return {
    status,
    mark,
    code: code && Object.hasOwn(en, code) ? (code as RefusalCode) : undefined,
    nextToken: header(NEXT_KEY_HEADER),
    intactMs: Number(header(INTACT_HEADER)),
    // A look-up's own status is always 200, and the caller is to see the stored one.
    response:
      mark === 'replayed' && status !== response.status ? { ...response, status, statusText: '' } : response,
  };
}

/** Reads a request that accepts every status. It rejects, then, only if no whole answer came. */
export async function replyTo(request: () => Promise<AxiosResponse>): Promise<Reply> {
  try {
    return replyOf(await request());
  } catch (error) {
    const code = (error as AxiosError | undefined)?.code;
    return {
      status: 0,
      error,
      abandoned: axios.isCancel(error) || code === 'ECONNABORTED' || code === 'ETIMEDOUT',
    };
  }
}
