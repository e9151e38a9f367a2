// Prints the names that a module exports through `import` and through `require`.
import { createRequire } from 'node:module';

const name = process.argv[2];
const imported = Object.keys(await import(name)).toSorted();
const required = Object.keys(createRequire(import.meta.url)(name)).toSorted();
console.log(JSON.stringify({ imported, required }));
