// Keeps the SDK's bundle under its size limit.
import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { minify } from "terser";
import { arrange, search } from "./arrange.mjs";
import { rename, variables } from "./rename.mjs";

const LIMIT = 24_000; // bytes, gzipped at the default level
const ORDER = new URL("order.txt", import.meta.url);
const TRIES = 30_000; // of a search for a better order, which then takes about a minute

/** Lower case only: a second letter compresses better than a larger alphabet. */
const LETTERS = "tieshrnoalcudfpmgybvkjqwxz";

const KEYWORDS = ["do", "if", "in"];
const LOCALS = 14; // names that are enough for most functions

const nthName = (n) =>
  LETTERS[n % LETTERS.length] + (n < LETTERS.length ? "" : nthName(Math.floor(n / LETTERS.length) - 1));

const terse = async (text, options) => (await minify(text, { module: true, ecma: 2022, ...options })).code;

const compress = {
  passes: 3,
  if_return: false,
  keep_fargs: false,
  lhs_constants: false,
  pure_getters: true,
  unsafe_arrows: true,
  unsafe_methods: true,
};

/** Shortens names, and moves nothing. */
async function shorten(text) {
  const mangle = { nth_identifier: { get: nthName } };
  const { code: renamed, properties } = await rename(text);
  // The module's variables leave the first names to the locals, so that every function spells those alike.
  const names = Array.from({ length: 1000 }, (_, n) => nthName(LOCALS + n)).filter((name) => !KEYWORDS.includes(name));
  const props = Object.fromEntries(variables(renamed).map((name, n) => [`$${name}`, names[n]]));
  const tidy = { defaults: false, arrows: true, booleans: true };
  return { code: await terse(renamed, { compress: tidy, mangle, nameCache: { vars: { props } } }), properties };
}

/** Returns esbuild's output made smaller, its properties' new names, and whether it fits. With reorder, it improves order.txt. */
export async function shrink(text, reorder) {
  const compressed = await terse(text, { compress, mangle: false });
  const arranged = () => arrange(compressed, readFileSync(ORDER, "utf8"));
  if (reorder) writeFileSync(ORDER, search(arranged(), (await shorten(arranged())).code, TRIES));
  const { code, properties } = await shorten(arranged());
  const size = gzipSync(code).length;
  if (size >= LIMIT) {
    console.error(`the SDK is ${size} bytes gzipped, and must stay under ${LIMIT}`);
    console.error(`"node internal/tools/bundle.mjs --reorder" may make it smaller`);
  }
  return { code, properties, fits: size < LIMIT };
}
