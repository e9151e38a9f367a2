import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';

/** Loads a package as this run's kind of app would: through `import`, or through `require`. */
export const load = async (name) =>
  process.env.FORMAT === 'require' ? createRequire(import.meta.url)(name) : import(name);

/** What `import x from` gives, or `const x = require()`. */
export async function loadDefault(name) {
  const loaded = await load(name);
  return process.env.FORMAT === 'require' ? loaded : loaded.default;
}

export async function connectRedis(t) {
  const Redis = await loadDefault('ioredis');
  const redis = new Redis(process.env.REDIS_URL, { keyPrefix: `${randomUUID()}:` });
  // Hooks run in order, and this one must follow those that close what uses the client.
  t.after(() => t.after(() => redis.disconnect()));
  return redis;
}

export async function serve(t, app) {
  const server = app.listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export async function eventually(check) {
  const signal = AbortSignal.timeout(30_000);
  while (!(await check())) await sleep(20, undefined, { signal });
}
