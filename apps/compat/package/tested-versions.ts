import { ROOT } from '../src/pack.js';
import { installedVersion } from '../src/project.js';

/** Pins packages to the checkout's versions, so that a new release of one cannot fail an unrelated change. */
export const tested = (...names: string[]): string[] =>
  names.map((name) => `${name}@${installedVersion(ROOT, name)}`);
