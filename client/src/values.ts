import { invalid, malformed } from "./errors.ts";
import type { IntegerKind, Limits, ValueType } from "./protocol.ts";
import { Reader } from "./reader.ts";
import { utf8, Writer } from "./writer.ts";

type Struct = Record<string, unknown>;

const SAFE = Number.MAX_SAFE_INTEGER;

/** Returns a list, a map or bytes as the elements that the wire has, in a new array. */
export const elementsOf = (value: unknown): unknown[] =>
  value instanceof Map ? [...value].map(([key, item]) => ({ key, item })) : [...(value as unknown[])];

export function fromElements({ kind }: ValueType, elements: unknown[]): unknown {
  if (kind === "map") return new Map((elements as Struct[]).map(({ key, item }) => [key, item]));
  return kind === "bytes" ? new Uint8Array(elements as number[]) : elements;
}

export function readValue(r: Reader, type: ValueType): unknown {
  switch (type.kind) {
    case "bool":
      return r.byte() !== 0;
    case "uint8":
      return r.byte();
    case "uint16":
    case "uint32":
    case "uint":
      return r.wide();
    case "uint64":
      return BigInt(r.wide());
    case "int8":
    case "int16":
    case "int32":
    case "int":
      return readSigned(r);
    case "int64":
      return BigInt(readSigned(r));
    case "float32":
      return r.float(4);
    case "float64":
      return r.float(8);
    case "string":
      return r.string();
    case "bytes":
      return new Uint8Array(r.bytes());
    case "vector":
      return r.vec(8, type.flat, type.z);
    case "rotation":
      return r.quat(8, type.flat);
    case "entity":
      return r.entity();
    case "list":
    case "map": {
      const list = [];
      for (let n = r.count(); n > 0; n--) list.push(readValue(r, type.elem));
      return fromElements(type, list);
    }
    case "struct": {
      const struct: Struct = {};
      for (const field of type.fields ?? []) struct[field.name] = readValue(r, field.type);
      return struct;
    }
    default:
      return malformed("unknown type");
  }
}

function readSigned(r: Reader): number | bigint {
  const zigzag = r.wide();
  if (typeof zigzag === "number") return zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2;
  const big = (zigzag >> 1n) ^ -(zigzag & 1n);
  return big >= -SAFE && big <= SAFE ? Number(big) : big;
}

/** Returns a copy of a struct with the fields that a mask marks read anew, whole or by `read`. */
export function readParts(r: Reader, type: ValueType, old: unknown, read: typeof readPatch = readValue): unknown {
  if (type.kind !== "struct" || old === undefined) malformed("bad fields");
  const fields = type.fields ?? [];
  const mask = r.skip((fields.length + 7) >> 3);
  const struct = { ...(old as Struct) };
  fields.forEach((field, i) => {
    if (r.data[mask + (i >> 3)] & (1 << (i & 7))) struct[field.name] = read(r, field.type, struct[field.name]);
  });
  return struct;
}

/** Returns what a patch makes of a value that has no lists. The old one stays as it was, and shares what did not change. */
export function readPatch(r: Reader, type: ValueType, old: unknown): unknown {
  return type.kind === "struct" ? readParts(r, type, old ?? {}, readPatch) : readValue(r, type);
}

/** Decodes bytes that hold exactly one value. */
export function decode(bytes: Uint8Array, type: ValueType): unknown {
  const r = new Reader(bytes);
  const value = readValue(r, type);
  return r.more ? malformed(`bad ${type.kind}`) : value;
}

/** Encodes a value that the game gave, or throws an error that names the field under path. */
export function encode(type: ValueType, value: unknown, path: string, limits: Limits): Uint8Array {
  const w = new Writer();
  writeValue(w, type, value, path, limits);
  return w.take();
}

function refuse(path: string, wanted: string, value: unknown): never {
  const got = typeof value === "string" ? "a string" : value && typeof value === "object" ? "an object" : String(value);
  return invalid(`${path} must be ${wanted}, not ${got}`);
}

function checkLength(path: string, length: number, exact: number | undefined, limit = length): void {
  if (exact && length !== exact) invalid(`${path} must have a length of ${exact}, not ${length}`);
  if (!exact && length > limit) invalid(`${path} has a length of ${length}, over the limit of ${limit}`);
}

function writeFloat(w: Writer, value: unknown, size: 4 | 8, path: string, strict: boolean): Writer {
  if (typeof value !== "number" || (strict && !Number.isFinite(size === 4 ? Math.fround(value) : value))) {
    refuse(path, `a finite float${size * 8}`, value);
  }
  return w.float(value, size);
}

function writeInteger(w: Writer, kind: IntegerKind, value: unknown, path: string, strict: boolean): Writer {
  const signed = kind[0] === "i";
  const bits = Number(kind.split("t")[1]); // 0 for int and uint, which are as wide as is safe
  const n = value as number | bigint;
  if (typeof n !== "bigint" && !Number.isSafeInteger(n)) {
    refuse(path, bits === 64 ? "a bigint or a safe integer" : "an integer", n);
  }
  if (strict) {
    const max = bits ? 2n ** BigInt(bits - +signed) - 1n : SAFE;
    const min = signed ? (bits ? ~max : -max) : 0;
    if (n < min || n > max) refuse(path, `from ${min} to ${max}`, n);
  }
  return kind === "uint8" ? w.byte(Number(n)) : signed ? w.int(n) : w.uint(n);
}

/** Encodes a value. With limits it is the game's own: sizes are bounded and floats must be finite. */
export function writeValue(w: Writer, type: ValueType, value: unknown, path: string, limits?: Limits): Writer {
  switch (type.kind) {
    case "bool":
      return typeof value === "boolean" ? w.byte(+value) : refuse(path, "a boolean", value);
    case "float32":
    case "float64":
      return writeFloat(w, value, type.kind === "float32" ? 4 : 8, path, !!limits);
    case "string": {
      const text = typeof value === "string" ? utf8(value) : refuse(path, "a string", value);
      checkLength(path, text.length, 0, limits?.string);
      return w.bytes(text);
    }
    case "bytes":
      if (!(value instanceof Uint8Array)) refuse(path, "a Uint8Array", value);
      checkLength(path, value.length, type.len, limits?.bytes);
      return w.bytes(value);
    case "entity":
      if (!Number.isSafeInteger(value) || (value as number) < 0) refuse(path, "an entity's id", value);
      return w.entity(value as number);
    case "map":
      if (!(value instanceof Map)) refuse(path, "a Map", value);
      return writeValue(w, { ...type, kind: "list" } as ValueType, elementsOf(value), path, limits);
    case "list":
      if (!Array.isArray(value)) refuse(path, "an array", value);
      checkLength(path, value.length, type.len, limits?.list);
      w.uint(value.length);
      for (let i = 0; i < value.length; i++) writeValue(w, type.elem, value[i], limits ? `${path}[${i}]` : "", limits);
      return w;
    case "vector":
    case "rotation":
      for (const axis of type.kind === "vector" ? (type.flat ? "xy" : "xyz") : type.flat ? "zw" : "xyzw") {
        writeFloat(w, asStruct(value, path)[axis], 8, `${path}.${axis}`, !!limits);
      }
      return w;
    case "struct":
      for (const { name, type: field } of type.fields ?? []) {
        writeValue(w, field, asStruct(value, path)[name], limits ? `${path}.${name}` : "", limits);
      }
      return w;
    default:
      return writeInteger(w, type.kind, value, path, !!limits);
  }
}

function asStruct(value: unknown, path: string): Struct {
  return value && typeof value === "object" ? (value as Struct) : refuse(path, "an object", value);
}

/** Compares two decoded values of one type. */
export function same(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return false;
  if (a instanceof Map) {
    const other = b as typeof a;
    return a.size === other.size && [...a].every(([key, item]) => same(item, other.get(key)));
  }
  if (Array.isArray(a) || a instanceof Uint8Array) {
    const other = b as unknown[];
    return a.length === other.length && a.every((item: unknown, i: number) => same(item, other[i]));
  }
  for (const key in a) if (!same((a as Struct)[key], (b as Struct)[key])) return false;
  return true;
}
