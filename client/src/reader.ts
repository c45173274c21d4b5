import { malformed } from "./errors.ts";
import type { Quat, Vec3 } from "./math.ts";

/** An entity's id is its generation times this, plus its index. */
export const GENERATION = 2 ** 24;

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** Consumes one of the server's messages, and throws if it is malformed. */
export class Reader {
  readonly data: Uint8Array;
  offset = 0;
  readonly #view: DataView;

  constructor(data: Uint8Array) {
    this.data = data;
    this.#view = new DataView(data.buffer, data.byteOffset, data.length);
  }

  get more(): boolean {
    return this.offset < this.data.length;
  }

  /** Passes over n bytes and returns where they start. */
  skip(n: number): number {
    const start = this.offset;
    this.offset += n;
    if (this.offset > this.data.length) malformed("it ends early");
    return start;
  }

  byte(): number {
    return this.data[this.skip(1)];
  }

  /** Reads a varint: a number if that is exact, and otherwise a bigint. */
  wide(): number | bigint {
    const start = this.offset;
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (this.offset - start === 10 && byte > 1) malformed("bad integer");
      if (byte < 128) break;
    }
    if (value <= Number.MAX_SAFE_INTEGER) return value;
    return this.data.subarray(start, this.offset).reduceRight((sum, byte) => (sum << 7n) | BigInt(byte & 127), 0n);
  }

  uint(): number {
    const value = this.wide();
    return typeof value === "number" ? value : malformed("bad integer");
  }

  /** Reads how many items follow. Each takes a byte or more, so a false count allocates nothing. */
  count(): number {
    const n = this.uint();
    return n > this.data.length - this.offset ? malformed("it ends early") : n;
  }

  /** Reads a length and that many bytes, which alias the message. */
  bytes(): Uint8Array {
    return this.data.subarray(this.skip(this.count()), this.offset);
  }

  string(): string {
    return utf8.decode(this.bytes());
  }

  /** Reads the rest of the message. */
  json(): unknown {
    return JSON.parse(utf8.decode(this.data.subarray(this.offset)));
  }

  fixed32(): number {
    return this.#view.getUint32(this.skip(4), true);
  }

  float(size: 4 | 8): number {
    const at = this.skip(size);
    return size === 4 ? this.#view.getFloat32(at, true) : this.#view.getFloat64(at, true);
  }

  vec(size: 4 | 8, flat?: unknown, z = 0): Vec3 {
    return { x: this.float(size), y: this.float(size), z: flat ? z : this.float(size) };
  }

  quat(size: 4 | 8, flat?: unknown): Quat {
    return { x: flat ? 0 : this.float(size), y: flat ? 0 : this.float(size), z: this.float(size), w: this.float(size) };
  }

  entity(): number {
    return entityId(this.uint(), this.uint());
  }
}

export function entityId(index: number, generation: number): number {
  const id = generation * GENERATION + index;
  if (index >= GENERATION || !Number.isSafeInteger(id)) malformed("bad entity");
  return id;
}
