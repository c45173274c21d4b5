import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";

const path = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));

// The game imports the package by its own name, so these check the declarations that are shipped.
it.each([
  ["newest", "../../node_modules/.bin/tsc", ["--ignoreConfig"]],
  ["oldest", "../../internal/tools/oldest/node_modules/.bin/tsc", ["--typeRoots", "none"]],
])("lets the %s TypeScript accept a schema's names and values, and no others", { timeout: 120_000 }, (_, tsc, own) => {
  const flags = ["--noEmit", "--strict", "--target", "es2022", "--module", "nodenext"];
  const { status, stdout } = spawnSync(path(tsc), [...own, ...flags, path("typed-game.ts")], { encoding: "utf8" });
  expect([status, stdout]).toEqual([0, ""]);
});
