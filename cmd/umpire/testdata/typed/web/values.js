// Run by Node against the generated client.
import { deepStrictEqual } from "node:assert";
import * as game from "./gen/named.js";
import * as sdk from "./gen/sdk/umpire.js";

deepStrictEqual(Object.fromEntries(Object.entries(game).filter(([name]) => !(name in sdk))), {
  Phase: { WarmUp: "warm-up", Round: "round" },
  Suit: { None: -1, Hearts: 0 },
  Huge: { Most: 2n ** 64n - 1n },
  Limit: 3,
  ON: true,
  TEXT: '"</script>\u2028\\',
  WAIT: 1_000_000_000n,
  FLOATS: [0.1, 1e21, 5e-324, Infinity, -Infinity, NaN, -0],
  TENTH: Math.fround(0.1),
  UP: { x: 1, y: 2, z: 3 },
  TURN: { x: 2, y: 3, z: 4, w: 1 },
  Map: new Map([
    ["__proto__", -1],
    ["ace", 0],
  ]),
  RULES: { start: "round", deal: [-1, 0], salt: Uint8Array.of(1, 255) },
});
