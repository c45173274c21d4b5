import { describe, expect, it } from "vitest";
import type { ValueType } from "../src/protocol.ts";
import { decode, encode, writeValue } from "../src/values.ts";
import { Writer } from "../src/writer.ts";

const limits = { string: 8, bytes: 4, list: 3 };
const of = (kind: string) => ({ kind }) as ValueType;
const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString("hex");
const shot: ValueType = {
  kind: "struct",
  fields: [
    { name: "aim", type: of("vector") },
    { name: "targets", type: { kind: "list", elem: of("int8") } },
  ],
};
const aim = { x: 0, y: 0, z: 1 };

describe("values", () => {
  it.each<[string, unknown, string]>([
    ["bool", true, "01"],
    ["uint8", 200, "c8"],
    ["int8", -128, "ff01"],
    ["uint32", 2 ** 32 - 1, "ffffffff0f"],
    ["int", Number.MAX_SAFE_INTEGER, "feffffffffffff1f"],
    ["int", -Number.MAX_SAFE_INTEGER, "fdffffffffffff1f"],
    ["int64", -(2n ** 63n), "ffffffffffffffffff01"],
    ["int64", 5n, "0a"],
    ["uint64", 2n ** 64n - 1n, "ffffffffffffffffff01"],
    ["float32", 1.5, "0000c03f"],
    ["float64", -0, "0000000000000080"],
    ["string", "\ufeffé", "05efbbbfc3a9"],
    ["bytes", Uint8Array.of(1, 2), "020102"],
    ["entity", 3 * 2 ** 24 + 300, "ac0203"],
  ])("carries the %s %s", (kind, value, bytes) => {
    const encoded = encode(of(kind), value, "v", limits);
    expect(hex(encoded)).toBe(bytes);
    expect(decode(encoded, of(kind))).toEqual(value);
  });

  it("gives an int that a number cannot hold as a bigint", () => {
    expect(decode(new Writer().int(2n ** 53n + 1n).take(), of("int"))).toBe(2n ** 53n + 1n);
    expect(decode(new Writer().uint(2n ** 53n + 1n).take(), of("uint"))).toBe(2n ** 53n + 1n);
  });

  it("hashes every NaN as the protocol's one", () => {
    const odd = decode(Uint8Array.of(1, 0, 0xc0, 0xff), of("float32"));
    expect(hex(writeValue(new Writer(), of("float32"), odd, "").take())).toBe("0000c07f");
  });

  it.each<[ValueType, unknown, string]>([
    [of("int32"), 1.5, "v must be an integer, not 1.5"],
    [of("uint8"), 256, "v must be from 0 to 255, not 256"],
    [of("int8"), -129, "v must be from -128 to 127, not -129"],
    [of("uint32"), 2 ** 32, "v must be from 0 to 4294967295, not"],
    [of("int64"), 2n ** 63n, "v must be from -9223372036854775808 to 9223372036854775807, not"],
    [of("int"), -(2n ** 53n), "v must be from -9007199254740991 to 9007199254740991, not"],
    [of("int64"), 2 ** 53, "v must be a bigint or a safe integer"],
    [of("uint64"), -1n, "v must be from 0 to"],
    [of("int"), 2n ** 53n, "v must be from"],
    [of("float32"), 1e39, "v must be a finite float32"],
    [of("float64"), "1", "not a string"],
    [of("bool"), 1, "v must be a boolean, not 1"],
    [of("string"), "ééééé", "v has a length of 10, over the limit of 8"],
    [of("bytes"), [1], "v must be a Uint8Array"],
    [{ kind: "bytes", len: 6 }, new Uint8Array(5), "v must have a length of 6, not 5"],
    [of("entity"), { id: 1 }, "v must be an entity's id, not an object"],
    [shot, undefined, "v must be an object, not undefined"],
    [shot, { aim: { x: 0, y: Number.NaN, z: 0 }, targets: [] }, "v.aim.y must be a finite float64, not NaN"],
    [shot, { aim, targets: [1, 0.5] }, "v.targets[1] must be an integer"],
    [shot, { aim, targets: [1, 2, 3, 4] }, "v.targets has a length of 4, over the limit of 3"],
  ])("refuses what does not fit: case %#", (type, value, message) => {
    expect(() => encode(type, value, "v", limits)).toThrow(message);
  });
});
