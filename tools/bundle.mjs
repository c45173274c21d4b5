// Builds the bundles that are committed so that a game needs only Go.
// With --check it writes nothing, and fails if one is stale.
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

// Each row holds esbuild's options for one bundle. Biome skips dist/ and *.bundle.js.
const bundles = [
  { entryPoints: ["client/src/index.ts"], outfile: "client/dist/umpire.js" },
  { entryPoints: ["client/src/testing.ts"], outfile: "client/dist/testing.js" },
  { entryPoints: ["internal/inspector/web/main.ts"], outfile: "internal/inspector/web/inspector.bundle.js" },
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
