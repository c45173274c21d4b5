import { Writer } from "../src/writer.ts";

/** The keyframe of docs/codec.md for an entity at rest at x, 0, 0, with precisions of 0.01 and 0.001. */
export function keyframe(x: number): Uint8Array {
  const w = new Writer().raw(Uint8Array.of(0x41, 0x61, 0b100100, 0));
  for (const value of [Math.round(x * 100) * 4096, 0, 0, 0, 0, 0]) w.byte(0).int(value);
  return w.take();
}
