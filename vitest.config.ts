import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const ON_BUNDLE =
  "closing,connection,early,extrapolate,flat,items,level,link,moment,movement,parenting,plugins,predict,replay,seat,session,state,weapon";

/** The SDK's own browser tests. */
const IN_FIREFOX = "deploy,reconnect,sdk,status";
const inBrowser = { testTimeout: 60_000, hookTimeout: 180_000 };
const built = (name: string) => fileURLToPath(new URL(`client/dist/${name}.js`, import.meta.url));

export default defineConfig({
  test: {
    // A browser test plays in real time and often waits. Two files keep two cores busy, and more would starve each other.
    maxWorkers: 2,
    projects: [
      { test: { name: "sdk", include: ["client/test/**/*.test.ts"] } },
      // The tests that use only the public API also run on the bundle, whose properties have been renamed.
      {
        test: {
          name: "bundle",
          include: [`client/test/{${ON_BUNDLE}}.test.ts`],
          alias: {
            "../src/index.ts": built("umpire"),
            "../src/extrapolate/index.ts": built("extrapolate"),
            "../src/flat/index.ts": built("flat"),
            "../src/level/index.ts": built("level"),
            "../src/testing.ts": built("testing"),
            "../src/parenting/index.ts": built("parenting"),
            "../src/predict/index.ts": built("predict"),
            "../src/replay/index.ts": built("replay"),
            "../src/plugins.ts": built("plugins"),
          },
        },
      },
      { test: { name: "e2e", include: ["internal/e2e/**/*.test.ts"], ...inBrowser } },
      {
        test: {
          name: "firefox",
          include: [`internal/e2e/{${IN_FIREFOX}}.test.ts`],
          env: { UMPIRE_BROWSER: "firefox" },
          ...inBrowser,
        },
      },
    ],
  },
});
