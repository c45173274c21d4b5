import type { Quat, Vec3 } from "./math.ts";
import { GENERATION } from "./reader.ts";

const encoder = new TextEncoder();

export const utf8 = (text: string): Uint8Array<ArrayBuffer> => encoder.encode(text);

/** Builds a message in a buffer that grows and is reused. */
export class Writer {
  data = new Uint8Array(256);
  length = 0;
  #view = new DataView(this.data.buffer);

  /** Makes room for n more bytes and returns where they start. */
  #claim(n: number): number {
    const start = this.length;
    this.length += n;
    if (this.length > this.data.length) {
      const grown = new Uint8Array(2 * this.length);
      grown.set(this.data);
      this.data = grown;
      this.#view = new DataView(grown.buffer);
    }
    return start;
  }

  /** Returns a copy of what was written, and starts again. */
  take(): Uint8Array<ArrayBuffer> {
    const written = this.data.slice(0, this.length);
    this.length = 0;
    return written;
  }

  byte(value: number): this {
    const at = this.#claim(1);
    this.data[at] = value;
    return this;
  }

  uint(value: number | bigint): this {
    let rest = value;
    if (typeof rest === "bigint") for (; rest > 127n; rest >>= 7n) this.byte(Number(rest & 127n) | 128);
    else for (; rest > 127; rest = Math.floor(rest / 128)) this.byte((rest % 128) | 128);
    return this.byte(Number(rest));
  }

  int(value: number | bigint): this {
    if (typeof value === "number" && Math.abs(value) < 2 ** 52)
      return this.uint(value < 0 ? -2 * value - 1 : 2 * value);
    const big = BigInt(value);
    return this.uint((big << 1n) ^ (big >> 63n));
  }

  raw(bytes: ArrayLike<number>): this {
    const at = this.#claim(bytes.length);
    this.data.set(bytes, at);
    return this;
  }

  bytes(bytes: Uint8Array): this {
    return this.uint(bytes.length).raw(bytes);
  }

  fixed32(value: number): this {
    const at = this.#claim(4);
    this.#view.setUint32(at, value, true);
    return this;
  }

  float(value: number, size: 4 | 8): this {
    // Engines may keep a NaN's payload, and the protocol has one NaN for each width.
    if (Number.isNaN(value)) return size === 4 ? this.fixed32(0x7fc00000) : this.fixed32(0).fixed32(0x7ff80000);
    const at = this.#claim(size);
    if (size === 4) this.#view.setFloat32(at, value, true);
    else this.#view.setFloat64(at, value, true);
    return this;
  }

  vec(v: Vec3, size: 4 | 8): this {
    return this.float(v.x, size).float(v.y, size).float(v.z, size);
  }

  quat(q: Quat, size: 4 | 8): this {
    return this.vec(q, size).float(q.w, size);
  }

  entity(id: number): this {
    return this.uint(id % GENERATION).uint(Math.floor(id / GENERATION));
  }
}
