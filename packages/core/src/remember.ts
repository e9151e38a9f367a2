const MOST_REMEMBERED = 100;
const LONGEST_KEY = 2048;

/** Gives what `make` gave for the same key lately, or else calls it. */
export type Remember<Value> = (key: string, make: (key: string) => Value) => Value;

/** A small memory for costly work on text that recurs, such as a URL. */
export function remembering<Value>(): Remember<Value> {
  let known = new Map<string, Value>();
  return (key, make) => {
    let value = known.get(key);
    if (value !== undefined) return value;
    value = make(key);
    // A cleared Map would point to its successor: see roster.ts.
    if (known.size === MOST_REMEMBERED) known = new Map();
    if (key.length <= LONGEST_KEY) known.set(key, value);
    return value;
  };
}
