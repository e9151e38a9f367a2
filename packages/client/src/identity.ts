// oxlint-disable-next-line typescript/triple-slash-reference -- an ambient module cannot be imported.
/// <reference path="./md5-lite.d.ts" />
import md5 from 'js-md5/build/md5-lite.min.js';
import { canonicalJson } from '../../core/src/canonical-json.js';
import { canonicalQuery } from '../../core/src/canonical-url.js';
import type { Body, Write } from './types.js';

const STRING_OR_NUMBER = /"([^"\\]*(?:\\.[^"\\]*)*)"|[-\d][-+.\deE]*/g;
// Finds every number whose spelling or last digits parsing would lose: -0, 1.10, 1e2, 9007199254740993.
const UNUSUAL_NUMBER = /(?:^|[:,[])\s*(?:-0\b|-?(?:[\d.]{16}|[\d.]+e|\d+\.\d*0\b))/i;
// A file is read in pieces, so that neither memory nor the page's pauses grow with it.
const PIECE_BYTES = 2 ** 21;

export const hashOf = (...parts: unknown[]): string => md5(JSON.stringify(parts));

/** PUT, PATCH and DELETE replace what earlier writes left at their path. */
export const overwrites = ({ method }: Pick<Write, 'method'>): boolean =>
  method === 'put' || method === 'patch' || method === 'delete';

function canonicalJsonText(text: string): string {
  const value: unknown = JSON.parse(text);
  if (!UNUSUAL_NUMBER.test(text)) return `=${canonicalJson(value)}`;
  // Each number becomes a string, tagged to tell it from a real one.
  const tagged = text.replace(STRING_OR_NUMBER, (literal, string?: string) =>
    string === undefined ? `"n${literal}"` : `"s${string}"`,
  );
  return `~${canonicalJson(JSON.parse(tagged))}`;
}

function canonicalText({ text, type }: Body): string {
  // Form encoding is also the type that a string gets when the app names none.
  const isForm = /urlencoded/i.test(type);
  try {
    if (isForm || /json/i.test(type)) return canonicalJsonText(text);
  } catch {
    // It is not JSON after all.
  }
  // Quoted, because UTF-8 cannot tell one lone surrogate from another.
  return JSON.stringify(isForm ? canonicalQuery(text) : text);
}

/** The md5 of method, URL, range and canonical body. A body that cannot be read is like no other. */
export async function identify({
  method,
  path,
  query,
  range,
  body,
}: Omit<Write, 'identity'>): Promise<string> {
  if (body) {
    try {
      const hash = md5.update(JSON.stringify([method, path, query, range]) + canonicalText(body));
      for (const bytes of body.bytes) {
        if ('size' in bytes) {
          for (let at = 0; at < bytes.size; at += PIECE_BYTES) {
            hash.update(new Uint8Array(await bytes.slice(at, at + PIECE_BYTES).arrayBuffer()));
          }
        } else {
          hash.update(bytes);
        }
      }
      return hash.hex();
    } catch {
      // The file has changed on disk or gone. Sending it will report that.
    }
  }
  return hashOf(Math.random());
}

/**
 * A quick sum over the words of a text, which ignores their order. Texts with different sums are
 * different bodies, so most requests are told apart with no parsing and no md5.
 */
export function wordSum(text: string): number {
  let sum = 0;
  let word = 0;
  for (let at = 0, { length } = text; at < length; at++) {
    const code = text.charCodeAt(at);
    const lower = code | 32;
    if ((lower > 96 && lower < 123) || (code > 47 && code < 58) || code > 127) {
      word = (Math.imul(word, 131) + code) | 0;
    } else {
      sum = (sum + Math.imul(word, word | 1)) | 0;
      word = 0;
    }
  }
  return (sum + Math.imul(word, word | 1)) | 0;
}
