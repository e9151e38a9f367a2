const nameOf = (pair: string): string => pair.split('=', 1)[0] ?? '';

/**
 * Sorts `a=1&b=2` by name, and keeps the order of a repeated name's values. Nothing is decoded,
 * because decoding maps different bytes that are not UTF-8 to the same text.
 */
export function canonicalQuery(query: string): string {
  return query
    .split('&')
    .map((pair) => [nameOf(pair), pair] as const)
    .sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0))
    .map(([, pair]) => pair)
    .join('&');
}

/** The URL with its query sorted. */
export function canonicalUrl(url: string): string {
  const queryAt = url.indexOf('?') + 1;
  return queryAt === 0 ? url : url.slice(0, queryAt) + canonicalQuery(url.slice(queryAt));
}
