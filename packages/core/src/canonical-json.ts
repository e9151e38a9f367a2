/** An object's keys in the order of the text, and what is written ahead of each one's value. */
interface Shape {
  given: string[];
  sorted: string[];
  labels: string[];
}

/** An array or object that is being written. */
interface Level {
  container: Record<string | number, unknown>;
  /** Absent for an array. */
  shape: Shape | undefined;
  length: number;
  next: number;
  comma: string;
}

// Cycles are looked for only at this depth and its doublings, so ordinary data pays nothing for the check.
const FIRST_CYCLE_CHECK = 1024;
const MOST_CHARACTERS_FOR_KEPT_SHAPES = 4096;
const NEEDS_NO_ESCAPE = /^[ !#-[\]-\ud7ff]*$/;

/** `JSON.stringify` for a string, and quicker for most. */
export const quote = (text: string): string =>
  NEEDS_NO_ESCAPE.test(text) ? `"${text}"` : JSON.stringify(text);

function plain(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (typeof (value as { toJSON?: unknown }).toJSON === 'function') return (value as Date).toJSON();
  return value instanceof Map || value instanceof Set ? [...value] : value;
}

function scalar(value: unknown): string {
  if (typeof value === 'string') return quote(value);
  return typeof value === 'number' || typeof value === 'bigint'
    ? `${value}`
    : (JSON.stringify(value) ?? 'null');
}

// By depth. The rows of a list mostly have the same keys, and so do one body and the next.
const lastShapes: (Shape | undefined)[] = [];

/** Objects with the same keys share the work of sorting and quoting them. */
function shapeOf(object: object, last: Shape | undefined): Shape {
  const given = Object.keys(object);
  if (last?.given.length === given.length && given.every((key, i) => key === last.given[i])) return last;
  const sorted = [...given].sort();
  return { given, sorted, labels: sorted.map((key) => `${quote(key)}:`) };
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

  function write(before: string, given: unknown): void {
    const value = plain(given);
    if (typeof value !== 'object' || value === null) {
      text += before + scalar(value);
      return;
    }
    const depth = levels.length;
    const shape = (lastShapes[depth] = Array.isArray(value) ? undefined : shapeOf(value, lastShapes[depth]));
    const { length } = shape?.sorted ?? (value as unknown[]);
    levels.push({ container: value as Level['container'], shape, length, next: 0, comma: '' });
    text += before + (shape ? '{' : '[');
    if (depth < cycleCheckAt) return;
    if (new Set(levels.map((level) => level.container)).size <= depth) {
      throw new TypeError('A value that contains itself cannot be written as JSON.');
    }
    cycleCheckAt *= 2;
  }

  write('', root);
  for (let level = levels.at(-1); level; level = levels.at(-1)) {
    const { container, shape, comma } = level;
    const at = level.next++;
    if (at === level.length) {
      text += shape ? '}' : ']';
      levels.pop();
      continue;
    }
    const value = container[shape ? shape.sorted[at]! : at];
    if (shape && value === undefined) continue;
    level.comma = ',';
    write(shape ? comma + shape.labels[at]! : comma, value);
  }
  if (text.length > MOST_CHARACTERS_FOR_KEPT_SHAPES) lastShapes.length = 0;
  return text;
}
