// Builds the bundles that are committed so that a game needs only Go.
// With --check it writes nothing, and fails if one is stale.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { declarations } from "./declarations.mjs";

// Each row holds esbuild's options for one bundle. Biome skips dist/ and *.bundle.js.
const bundles = [
  { entryPoints: ["client/src/index.ts"], outfile: "client/dist/umpire.js" },
  { entryPoints: ["client/src/testing.ts"], outfile: "client/dist/testing.js" },
  { entryPoints: ["internal/inspector/web/main.ts"], outfile: "internal/inspector/web/inspector.bundle.js" },
  {
    entryPoints: ["example_game/web/main.ts"],
    outfile: "example_game/web/game.bundle.js",
    external: ["/umpire/umpire.js"],
  },
];

const shared = {
  absWorkingDir: fileURLToPath(new URL("..", import.meta.url)),
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  write: !process.argv.includes("--check"),
};

for (const bundle of bundles) {
  const { outputFiles = [] } = await build({ ...shared, ...bundle });
  for (const { path, contents } of outputFiles) {
    if (!existsSync(path) || !readFileSync(path).equals(contents)) {
      console.error(`${path} is stale: run "make generate" and commit the result`);
      process.exitCode = 1;
    }
  }
}

const types = join(shared.absWorkingDir, "client/dist/types");
const declared = declarations(shared.absWorkingDir);
const present = readdirSync(types, { recursive: true }).filter((name) => name.endsWith(".d.ts"));
for (const name of new Set([...present, ...declared.keys()])) {
  const path = join(types, name);
  if (existsSync(path) && readFileSync(path, "utf8") === declared.get(name)) continue;
  if (!shared.write) {
    console.error(`${path} is stale: run "make generate" and commit the result`);
    process.exitCode = 1;
  } else if (declared.has(name)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, declared.get(name));
  } else {
    rmSync(path);
  }
}
