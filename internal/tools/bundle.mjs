// Builds the bundles that are committed so that a game needs only Go.
// With --check it writes nothing, and fails if one is stale. With --reorder it looks for a smaller order of the SDK.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { declarations } from "./declarations.mjs";
import { libraries, plugins } from "./plugins.mjs";
import { renameAsCore } from "./rename.mjs";
import { shrink } from "./shrink.mjs";

const pluginsApart = {
  name: "plugins",
  setup: (build) => build.onResolve({ filter: /^\.\/plugins\.ts$/ }, () => ({ path: "./plugins.js", external: true })),
};

const sdk = {
  entryPoints: ["client/src/index.ts"],
  outfile: "client/dist/umpire.js",
  // Shrinking needs the source's names.
  minify: false,
  minifySyntax: true,
  plugins: [pluginsApart],
  tsconfigRaw: { compilerOptions: { useDefineForClassFields: true } },
};

/** A plugin gets from the core what it imports from index.ts, and has its own copy of anything else. */
const coreApart = {
  name: "core",
  setup: (build) => build.onResolve({ filter: /^\.\.?\/index\.ts$/ }, () => ({ path: "./umpire.js", external: true })),
};

// Each row holds esbuild's options for one bundle. Biome skips dist/ and *.bundle.js.
const bundles = [
  sdk,
  { entryPoints: ["client/src/status/index.ts"], outfile: "client/dist/status.js" },
  { entryPoints: ["client/src/follow/index.ts"], outfile: "client/dist/follow.js" },
  // A compiled step takes only the core's Level.
  { entryPoints: ["client/src/testing.ts"], outfile: "client/dist/testing.js", plugins: [coreApart] },
  {
    entryPoints: ["cmd/umpire/internal/dev/web/overlay.ts"],
    outfile: "cmd/umpire/internal/dev/web/overlay.bundle.js",
    format: "iife",
  },
  { entryPoints: ["internal/inspector/web/main.ts"], outfile: "internal/inspector/web/inspector.bundle.js" },
  {
    entryPoints: ["example_game/web/main.ts"],
    outfile: "example_game/web/game.bundle.js",
    external: ["./example_game/web/gen/*"],
  },
];

const shared = {
  absWorkingDir: fileURLToPath(new URL("../..", import.meta.url)),
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  write: false,
};

/** Makes a file hold a text, or with none removes it. With --check it only complains. */
function settle(path, text) {
  if ((existsSync(path) ? readFileSync(path, "utf8") : undefined) === text) return;
  if (process.argv.includes("--check")) {
    console.error(`${path} is stale: run "make generate" and commit the result`);
    process.exitCode = 1;
  } else if (text === undefined) {
    rmSync(path);
  } else {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
}

const reorder = process.argv.includes("--reorder");
let properties;
let buildHash;
/** Fills in client/src/build.ts. */
const stamped = (code) => code.replaceAll("BUILD-STAMP", buildHash);
for (const bundle of bundles) {
  for (const { path, text } of (await build({ ...shared, ...bundle })).outputFiles) {
    const made = bundle === sdk ? await shrink(text, reorder) : { code: text, fits: true };
    properties ??= made.properties;
    buildHash ??= createHash("sha256").update(made.code).digest("hex").slice(0, 8);
    settle(path, stamped(made.code));
    if (!made.fits) process.exitCode = 1;
  }
}
for (const [name, source] of [
  ...[...plugins, ...libraries].map((name) => [name, `${name}/index`]),
  ["plugins", "plugins"],
]) {
  const entry = { entryPoints: [`client/src/${source}.ts`], outfile: `client/dist/${name}.js` };
  const [{ path, text }] = (await build({ ...shared, ...entry, minify: false, plugins: [coreApart] })).outputFiles;
  settle(path, stamped(await renameAsCore(text, properties)));
}

// The core with plugins.js inside it. It is not in dist, all of which `umpire gen` copies.
const whole = { entryPoints: [sdk.outfile], outfile: "client/whole.bundle.js" };
for (const { path, text } of (await build({ ...shared, ...whole })).outputFiles) settle(path, text);

const types = join(shared.absWorkingDir, "client/dist/types");
const declared = declarations(shared.absWorkingDir);
const present = readdirSync(types, { recursive: true }).filter((name) => name.endsWith(".d.ts"));
for (const name of new Set([...present, ...declared.keys()])) settle(join(types, name), declared.get(name));
