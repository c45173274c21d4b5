import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";

it("lets tsc accept a schema's names and values, and no others", () => {
  const game = fileURLToPath(new URL("typed-game.ts", import.meta.url));
  const flags = ["--ignoreConfig", "--noEmit", "--strict", "--target", "es2022", "--allowImportingTsExtensions"];
  expect(execFileSync("npx", ["tsc", ...flags, game], { encoding: "utf8" })).toBe("");
}, 60_000);
