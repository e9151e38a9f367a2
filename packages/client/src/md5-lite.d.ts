// The lite build has the same API, ships no types, and never reaches for Node's crypto or buffer.
declare module 'js-md5/build/md5-lite.min.js' {
  const md5: typeof import('js-md5').md5;
  export default md5;
}
