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
const MOST_SHAPES = 16;
// A long text is joined part by part, so that the collector never has its many pieces to move.
const PIECES_PER_PART = 2048;
const LONGEST_TEXT_TO_REMEMBER = 16_384;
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

let recentShapes: Shape[] = [];

/** The rows of a list mostly have the same keys, as have one body and the next, so they share this work. */
function shapeOf(object: object): Shape {
  const given = Object.keys(object);
  for (const shape of recentShapes) {
    if (shape.given.length === given.length && given.every((key, i) => key === shape.given[i])) return shape;
  }
  const sorted = [...given].sort();
  const shape = { given, sorted, labels: sorted.map((key) => `${quote(key)}:`) };
  if (recentShapes.unshift(shape) > MOST_SHAPES) recentShapes.pop();
  return shape;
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
  let pieces: string[] = [];

  function write(before: string, given: unknown): void {
    const value = plain(given);
    if (typeof value !== 'object' || value === null) {
      pieces.push(before, scalar(value));
      return;
    }
    const depth = levels.length;
    const shape = Array.isArray(value) ? undefined : shapeOf(value);
    const { length } = shape?.sorted ?? (value as unknown[]);
    levels.push({ container: value as Level['container'], shape, length, next: 0, comma: '' });
    pieces.push(before, shape ? '{' : '[');
    if (depth < cycleCheckAt) return;
    if (new Set(levels.map((level) => level.container)).size <= depth) {
      throw new TypeError('A value that contains itself cannot be written as JSON.');
    }
    cycleCheckAt *= 2;
  }

  write('', root);
  for (let level = levels.at(-1); level; level = levels.at(-1)) {
    if (pieces.length > PIECES_PER_PART) {
      text += pieces.join('');
      pieces = [];
    }
    const { container, shape, comma } = level;
    const at = level.next++;
    if (at === level.length) {
      pieces.push(shape ? '}' : ']');
      levels.pop();
      continue;
    }
    const value = container[shape ? shape.sorted[at]! : at];
    if (shape && value === undefined) continue;
    level.comma = ',';
    write(shape ? comma + shape.labels[at]! : comma, value);
  }
  text += pieces.join('');
  if (text.length > LONGEST_TEXT_TO_REMEMBER) recentShapes = [];
  return text;
}
