/** An array or object that is being written. */
interface Level {
  container: Record<string | number, unknown>;
  /** An object's keys, sorted. Absent for an array. */
  keys: string[] | undefined;
  length: number;
  next: number;
}

// Cycles are looked for only at this depth and its doublings, so ordinary data pays nothing for the check.
const FIRST_CYCLE_CHECK = 1024;

function plain(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (typeof (value as { toJSON?: unknown }).toJSON === 'function') return (value as Date).toJSON();
  return value instanceof Map || value instanceof Set ? [...value] : value;
}

/**
 * JSON text with every object's keys sorted, so that equal data gives equal text. It keeps its own
 * stack, so any depth is safe. Unlike `JSON.stringify` it keeps a BigInt, a Map, a Set and Infinity.
 *
 * @example
 * canonicalJson({ b: 1, a: [2] }); // '{"a":[2],"b":1}'
 */
export function canonicalJson(root: unknown): string {
  const levels: Level[] = [];
  let cycleCheckAt = FIRST_CYCLE_CHECK;
  let text = '';
  let value = root;

  for (;;) {
    value = plain(value);
    if (typeof value === 'object' && value !== null) {
      const container = value as Level['container'];
      const keys = Array.isArray(value)
        ? undefined
        : Object.keys(container)
            .filter((key) => container[key] !== undefined)
            .sort();
      text += keys ? '{' : '[';
      levels.push({ container, keys, length: (keys ?? (value as unknown[])).length, next: 0 });
      if (levels.length === cycleCheckAt) {
        if (new Set(levels.map((level) => level.container)).size < cycleCheckAt) {
          throw new TypeError('A value that contains itself cannot be written as JSON.');
        }
        cycleCheckAt *= 2;
      }
    } else if (typeof value === 'number' || typeof value === 'bigint') {
      text += value;
    } else {
      text += JSON.stringify(value) ?? 'null';
    }

    let level = levels.at(-1);
    while (level && level.next === level.length) {
      text += level.keys ? '}' : ']';
      levels.pop();
      level = levels.at(-1);
    }
    if (!level) return text;

    if (level.next > 0) text += ',';
    const key = level.keys?.[level.next];
    if (key !== undefined) text += JSON.stringify(key) + ':';
    value = level.container[key ?? level.next];
    level.next += 1;
  }
}
