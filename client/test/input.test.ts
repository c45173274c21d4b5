import { expect, test } from "vitest";
import { completed } from "../src/input.ts";
import type { ValueType } from "../src/protocol.ts";

const fields = Object.entries({ x: "float32", crouch: "bool", pitch: "float32" });
const type = { kind: "struct", fields: fields.map(([name, kind]) => ({ name, type: { kind } })) } as ValueType;

test("a page may leave crouch and pitch out of an input, and nothing else", () => {
  expect(completed(type, { x: 1 })).toEqual({ x: 1, crouch: false, pitch: 0 });
  expect(completed(type, { crouch: true, pitch: -1 })).toEqual({ x: undefined, crouch: true, pitch: -1 });
  expect(completed({ kind: "float32" } as ValueType, 3)).toBe(3);
});
