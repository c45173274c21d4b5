// Keeps the SDK's bundle under its size limit.
import { gzipSync } from "node:zlib";
import { minify } from "terser";
import { rename } from "./rename.mjs";

const LIMIT = 24_000; // bytes, gzipped at the default level

/** Lower case only: a second letter compresses better than a larger alphabet. */
const LETTERS = "tieshrnoalcudfpmgybvkjqwxz";

const nthName = (n) =>
  LETTERS[n % LETTERS.length] + (n < LETTERS.length ? "" : nthName(Math.floor(n / LETTERS.length) - 1));

/** Returns esbuild's output made smaller, and whether that is within the limit. */
export async function shrink(text) {
  const { code } = await minify(await rename(text), {
    module: true,
    ecma: 2022,
    mangle: { nth_identifier: { get: nthName } },
    compress: {
      passes: 3,
      hoist_funs: true,
      if_return: false,
      keep_fargs: false,
      lhs_constants: false,
      pure_getters: true,
      unsafe_arrows: true,
      unsafe_methods: true,
    },
  });
  const size = gzipSync(code).length;
  if (size >= LIMIT) console.error(`the SDK is ${size} bytes gzipped, and must stay under ${LIMIT}`);
  return { code, fits: size < LIMIT };
}
