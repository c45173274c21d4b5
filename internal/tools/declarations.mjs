// The SDK's declarations, which are committed so that `umpire gen` needs no Node.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { libraries, plugins } from "./plugins.mjs";

/** Returns, by path, the declaration files that the SDK's entry points reach. */
export function declarations(root) {
  const out = mkdtempSync(join(tmpdir(), "umpire-types-"));
  try {
    execFileSync("npx", ["tsc", "-p", "client/tsconfig.types.json", "--outDir", out], { cwd: root, stdio: "inherit" });
    const files = new Map([
      ["index.d.ts", ""],
      ["status/index.d.ts", ""],
      ["follow/index.d.ts", ""],
      ["testing.d.ts", ""],
      ...[...plugins, ...libraries].map((name) => [`${name}/index.d.ts`, ""]),
    ]);
    for (const name of files.keys()) {
      const text = readFileSync(join(out, name), "utf8").replace(/"(\.\.?\/[^"]+)\.ts"/g, (_, module) => {
        const imported = posix.join(posix.dirname(name), `${module}.d.ts`);
        if (!files.has(imported)) files.set(imported, "");
        return `"${module}.js"`;
      });
      files.set(name, text);
    }
    return files;
  } finally {
    rmSync(out, { recursive: true });
  }
}
