/** What one option accepts: words for the error message, and the test. */
export type Rule = readonly [expected: string, accepts: (value: unknown) => boolean];

const SETUP = 'submit-once: ';

/** A mistake in the app's code or configuration, which no retry can mend. */
export const setupError = (message: string): TypeError => new TypeError(SETUP + message);

export const isSetupError = (error: unknown): error is TypeError =>
  error instanceof TypeError && error.message.startsWith(SETUP);

export const aFunction: Rule = ['a function', (value) => typeof value === 'function'];
export const aString: Rule = ['a non-empty string', (value) => typeof value === 'string' && value !== ''];
export const aBoolean: Rule = ['true or false', (value) => typeof value === 'boolean'];

/** The default upper bound is the longest delay that a timer can hold. */
export const wholeNumber = (min: number, max: number = 2 ** 31 - 1): Rule => [
  `a whole number from ${min} to ${max}`,
  (value) => Number.isInteger(value) && (value as number) >= min && (value as number) <= max,
];

/** An object that has the given method. */
export const having = (method: string, expected: string): Rule => [
  expected,
  (value) => typeof (value as Record<string, unknown> | null | undefined)?.[method] === 'function',
];

export const aRedisClient: Rule = having('defineCommand', 'an ioredis client (Redis or Cluster)');

export const optional = ([expected, accepts]: Rule): Rule => [
  expected,
  (value) => value === undefined || accepts(value),
];

/** Throws for an option that is unknown, missing or wrong, and names it. */
export function checkOptions<Options extends object>(
  owner: string,
  options: Options,
  rules: Record<keyof Options, Rule>,
): void {
  const names = Object.keys(rules) as (keyof Options & string)[];
  if (typeof options !== 'object' || options === null) {
    throw setupError(`${owner} takes an object with the options ${names.join(', ')}.`);
  }
  for (const name of Object.keys(options)) {
    if (!Object.hasOwn(rules, name)) {
      throw setupError(`${owner} has no option "${name}". It takes ${names.join(', ')}.`);
    }
  }
  for (const name of names) {
    const [expected, accepts] = rules[name];
    if (!accepts(options[name])) throw setupError(`${owner}'s option "${name}" must be ${expected}.`);
  }
}
