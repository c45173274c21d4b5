// Mirrors wire.Type.RoundInput.
import { nearest } from "./packer.ts";
import type { ValueType } from "./protocol.ts";
import { Reader } from "./reader.ts";

// The kinds of channel in an input's format.
const BYTE = 0;
const UINT = 1;
const FLOAT = 2;

/** How many parts of 1 an input's float32 is rounded to. */
const UNITS = 4096;
/** The longest varint, in bytes, that is one channel. A double could not predict a longer one exactly. */
const MAX_UINT = 6;
/** The bytes of the other kinds that are not varints. */
const SIZES: Record<string, number> = { bool: 1, uint8: 1, float64: 8, vector: 24, rotation: 32 };

/** Rounds each float32 of an encoded input to the nearest 1/4096, in place, and returns the input's channels. */
export function roundInput(type: ValueType, input: Uint8Array): { format: number[]; values: number[] } {
  const r = new Reader(input);
  const format: number[] = [];
  const values: number[] = [];
  const channel = (kind: number, value: number) => {
    format.push(kind);
    values.push(value);
    return value;
  };
  const visit = (part: ValueType): void => {
    const { kind } = part;
    const start = r.offset;
    if (kind === "struct") {
      for (const field of part.fields ?? []) visit(field.type);
    } else if (kind === "list") {
      for (let n = channel(UINT, r.uint()); n > 0; n--) visit(part.elem);
    } else if (kind === "string" || kind === "bytes") {
      for (let n = channel(UINT, r.uint()); n > 0; n--) channel(BYTE, r.byte());
    } else if (kind === "entity") {
      channel(UINT, r.uint());
      channel(UINT, r.uint());
    } else if (kind === "float32") {
      const rounded = channel(FLOAT, nearest(r.float(4) * UNITS)) / UNITS;
      new DataView(input.buffer, input.byteOffset).setFloat32(start, rounded, true);
    } else {
      if (kind in SIZES) r.skip(SIZES[kind]);
      else r.wide();
      const bytes = input.subarray(start, r.offset);
      // Floats and vectors are longer than any varint that is one channel.
      if (kind === "bool" || kind === "uint8" || bytes.length > MAX_UINT) for (const b of bytes) channel(BYTE, b);
      else channel(UINT, new Reader(bytes).uint());
    }
  };
  visit(type);
  return { format, values };
}

/** Fills in the fields that a game which neither crouches nor aims up may leave out of an input. */
export function completed(type: ValueType, input: unknown): unknown {
  if (type.kind !== "struct" || typeof input !== "object" || !input) return input;
  const field = (name: string) =>
    (input as Record<string, unknown>)[name] ?? (name === "crouch" ? false : name === "pitch" ? 0 : undefined);
  return Object.fromEntries((type.fields ?? []).map(({ name }) => [name, field(name)]));
}
