import type { Response } from 'express';
import type { OutgoingHttpHeaders } from 'node:http';
import { isReplayedHeader } from '../../server/src/answers.js';
import type { AnswerHeaders, StoredAnswer } from '../../server/src/store.js';

/** The run whose answer is being recorded. */
export interface Author {
  /** While true, the answer is recorded but not sent. */
  readonly isMuted: boolean;
  /** Called as the headers go out: the last moment to add one. */
  beforeHeaders(status: number): void;
  /** Called when a muted answer has ended, to send something in its place. */
  answerInstead(): void;
}

type Method = (this: Response, ...args: unknown[]) => unknown;
type Writable = Record<'writeHead' | 'write' | 'end', Method>;

/** `writeHead` takes its headers as an object, a flat list or a list of pairs. */
function setGivenHeaders(res: Response, given: object): void {
  const isFlat = Array.isArray(given) && !Array.isArray(given[0]);
  const list = (isFlat ? given : (Array.isArray(given) ? given : Object.entries(given)).flat()) as string[];
  for (let i = 0; i < list.length; i += 2) res.removeHeader(list[i]!);
  for (let i = 0; i < list.length; i += 2) res.appendHeader(list[i]!, list[i + 1]!);
}

/**
 * Copies an answer as it is written, without holding it back. It wraps the response last, so it sees the
 * handler's own headers and bytes, before compression or a session middleware changes them.
 */
export class Recording {
  /** Set once the answer has begun. */
  status: number | undefined;
  hasEnded = false;

  private readonly earlierHeaders: OutgoingHttpHeaders;
  private readonly headers: AnswerHeaders = {};
  private chunks: Uint8Array[] = [];
  private size = 0;

  constructor(
    private readonly res: Response,
    private readonly maxBytes: number,
    author: Author,
  ) {
    this.earlierHeaders = res.getHeaders();
    const methods = res as unknown as Writable;
    const { writeHead, write, end } = methods;
    const isMuted = (): boolean => author.isMuted && !this.hasEnded;

    const recordHead: Method = (status, reason, given) => {
      const headers = typeof reason === 'string' ? given : (given ?? reason);
      if (headers) setGivenHeaders(res, headers);
      this.begin(Number(status));
      if (isMuted()) return res;
      if (!res.headersSent) author.beforeHeaders(Number(status));
      return typeof reason === 'string' ? writeHead.call(res, status, reason) : writeHead.call(res, status);
    };

    const recordWrite: Method = (...args) => {
      const result = isMuted() ? swallow(args) : write.apply(res, args);
      this.copy(args[0], args[1]);
      return result;
    };

    const recordEnd: Method = (...args) => {
      const wasMuted = isMuted();
      const result = wasMuted ? swallow(args) && res : end.apply(res, args);
      this.copy(args[0], args[1]);
      this.hasEnded = true;
      if (wasMuted) {
        this.restoreHeaders();
        author.answerInstead();
      }
      return result;
    };

    // Named first: V8 puts a function literal that is assigned to a property in its old generation, from
    // where it would keep the whole request alive until the next full collection.
    methods.writeHead = recordHead;
    methods.write = recordWrite;
    methods.end = recordEnd;
  }

  /** Only for an answer that has ended. */
  answer(): StoredAnswer {
    const { chunks, headers } = this;
    const status = this.status!;
    if (this.size > this.maxBytes) return { status };
    return { status, headers, body: chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks) };
  }

  private begin(status: number): void {
    if (this.status !== undefined) return;
    this.status = status;
    for (const name of this.res.getHeaderNames()) {
      const value = this.res.getHeader(name);
      if (value === this.earlierHeaders[name] || !isReplayedHeader(name)) continue;
      this.headers[name] = Array.isArray(value) ? value.map(String) : String(value);
    }
  }

  private copy(chunk: unknown, encoding: unknown): void {
    if (this.hasEnded) return;
    // Node writes no head for a client that has left.
    this.begin(this.res.statusCode);
    if (!chunk || typeof chunk === 'function' || this.size > this.maxBytes) return;
    const bytes = Buffer.from(
      chunk as string,
      typeof encoding === 'string' ? (encoding as BufferEncoding) : undefined,
    );
    this.size += bytes.length;
    if (this.size > this.maxBytes) this.chunks = [];
    else this.chunks.push(bytes);
  }

  private restoreHeaders(): void {
    for (const name of this.res.getHeaderNames()) {
      const earlier = this.earlierHeaders[name];
      if (earlier === undefined) this.res.removeHeader(name);
      else this.res.setHeader(name, earlier);
    }
  }
}

/** Stands in for a write that is not sent. */
function swallow(args: unknown[]): true {
  const callback = args.at(-1);
  if (typeof callback === 'function') process.nextTick(callback);
  return true;
}
