import { hash } from 'node:crypto';
import type { Digest } from './identity.js';

// On its own, so that the rest of this package also runs in a browser, under submit-once/msw.
export const sha256: Digest = (data) => hash('sha256', data, 'base64url');
