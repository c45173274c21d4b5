import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, it } from "vitest";
import { internalProperties } from "../../internal/tools/rename.mjs";

/** Returns the TypeScript files under a folder of client, by path, without their comments. */
function sources(folder: string): Map<string, string> {
  const root = new URL(`../${folder}/`, import.meta.url);
  const names = readdirSync(root, { recursive: true, encoding: "utf8" }).map((name) => name.replaceAll("\\", "/"));
  const read = (name: string) => readFileSync(new URL(name, root), "utf8").replace(/\/\*.*?\*\/|^ *\/\/.*?$/gms, "");
  return new Map(names.filter((name) => name.endsWith(".ts")).map((name) => [name, read(name)]));
}

/**
 * Returns a circle of imports, if there is one. Any relative path in quotes counts, so imports of types do.
 * Only what is loaded later, by `import()`, does not.
 */
function findCircle(files: Map<string, string>): string[] | undefined {
  const cleared = new Set<string>();
  function visit(path: string[], name: string): string[] | undefined {
    if (path.includes(name)) return [...path.slice(path.indexOf(name)), name];
    if (cleared.has(name)) return undefined;
    const text = files.get(name) ?? expect.unreachable(`${path.at(-1)} imports ${name}, which is not a source file`);
    for (const [, module] of text.matchAll(/(?<!await import\()"(\.\.?\/[^"]+)"/g)) {
      const circle = visit([...path, name], posix.join(posix.dirname(name), module));
      if (circle) return circle;
    }
    cleared.add(name);
    return undefined;
  }
  return [...files.keys()].map((name) => visit([], name)).find((circle) => circle);
}

it("has no circle of imports", () => {
  const files = sources("src");
  expect(findCircle(files)).toBeUndefined();
  files.set("math.ts", 'import type { Level } from "./collision/level.ts";');
  expect(findCircle(files)).toEqual(expect.arrayContaining(["math.ts", "collision/level.ts"]));
});

it("keeps every declared name of a property in the bundle", () => {
  const declarations = sources("dist/types");
  declarations.delete("listeners.d.ts"); // Only its type Unsubscribe is exported.
  // These bundles rename nothing.
  for (const name of declarations.keys()) if (/^(testing|status|follow)/.test(name)) declarations.delete(name);
  const members = [...declarations.values()].flatMap((text) =>
    [...text.matchAll(/^ +(?:readonly |get )?(\w+)\??[:(<]/gm)].map(([, name]) => name),
  );
  expect(members).toContain("reset");
  expect(members.filter((name) => internalProperties.test(name))).toEqual([]);
});
