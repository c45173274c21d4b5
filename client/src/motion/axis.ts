// One coordinate's predictor. It mirrors internal/motion/axis.go; docs/codec.md explains the numbers.
import { DORMANT, GLIDE, GRID, HALT, NUDGE, STEP } from "./format.ts";
import { WEIGHTS } from "./tables.ts";

export const unpack = (text: string) => Int8Array.from(atob(text), (c) => c.charCodeAt(0));
export const clamp = (n: number, low: number, high: number) => Math.min(Math.max(n, low), high);

// Each row's four weights, raised by 128 and packed two to a number, so that one addition sums two of them.
const weights = unpack(WEIGHTS);
const pairs = (i: number) =>
  Int32Array.from({ length: 56 }, (_, row) => weights[4 * row + i] + 128 + ((weights[4 * row + i + 1] + 128) << 11));
const firsts = pairs(0);
const seconds = pairs(2);

/** n times the gain that a packed sum of six weights stands for. */
function share(n: number, sum: number, limit: number): number {
  const level = clamp((sum & 2047) - 576, 0, limit);
  return (n * ((16 + (level & 15)) << (level >> 4))) / 65536;
}

/** Quiet syncs on a roughly logarithmic scale, 0 to 9. */
export const ages = Int8Array.from(
  { length: 64 },
  (_, quiet) => [1, 2, 3, 4, 6, 9, 14, 24, 48].filter((from) => quiet >= from).length,
);

export class Axis {
  mode = DORMANT;
  quiet = 0;
  size = 0;
  mood = 0;
  sinceJolt = 0;
  negative = 0;
  value = 0;
  velocity = 0;
  acceleration = 0;
  /** The output less the value. */
  offset = 0;

  // The pending event. A teleport keeps its coordinate in residual.
  kind = DORMANT;
  residual = 0;
  /** Of the residual, in bits. */
  length = 0;
  quarter = 0;
  change = 0;

  moving(): boolean {
    return this.mode === NUDGE || this.mode === GLIDE;
  }

  eventSize(): number {
    return 16 * Math.min(this.length, 14) + 16 - 3 * ages[this.quiet];
  }

  isJolt(): boolean {
    return this.mode === NUDGE ? this.eventSize() - this.size >= 24 : this.mode !== GLIDE || this.length > 1;
  }

  /** Stands still in the given mode. */
  stop(mode: number): void {
    this.mode = mode;
    this.quiet = this.size = this.velocity = this.acceleration = this.offset = 0;
    if (mode === DORMANT) this.mood = this.sinceJolt = this.negative = 0;
  }

  /** Advances one sync. pull is taken off the velocity. */
  advance(pull: number): void {
    if (this.kind === HALT) this.value += this.offset;
    else {
      this.velocity = (this.velocity + this.acceleration - pull) | 0;
      this.value += this.velocity;
    }
    this.offset = 0;
    if (this.kind !== DORMANT) this.#correct();
    else if (this.quiet < 63 && ++this.quiet === 24 && this.mode === HALT) this.stop(DORMANT);
  }

  #correct(): void {
    const { kind } = this;
    this.kind = DORMANT;
    if (kind === HALT) {
      this.stop(HALT);
      return;
    }
    const { mode, quiet, size, length } = this;
    const miss = this.residual * STEP;
    const flipped = (miss < 0 ? 1 : 0) ^ this.negative;
    const eventSize = this.eventSize();
    const tracking = mode === NUDGE;
    const busy = tracking && quiet < 3;
    this.value += miss;
    if (kind === GLIDE) {
      this.value += this.quarter * GRID - 1536;
      this.velocity = (this.velocity + this.change * 16) | 0;
      this.acceleration = 0;
    } else if (length >= 18) {
      this.velocity = this.acceleration = 0;
    } else {
      const a = tracking ? ages[quiet] : 10 + ((mode + 1) >> 1);
      const b = 12 + 4 * (tracking ? flipped : 2) + Math.min(length, 4);
      const c = 25 + clamp(((eventSize - size + 24) / 12) | 0, 0, 5);
      const d = busy ? 35 + (this.mood >> 2) : 39;
      const e = 40 + Math.min((size / 10) | 0, 6);
      const f = tracking ? 47 + 2 * this.sinceJolt + flipped : 55;
      const first = firsts[a] + firsts[b] + firsts[c] + firsts[d] + firsts[e] + firsts[f];
      const second = seconds[a] + seconds[b] + seconds[c] + seconds[d] + seconds[e] + seconds[f];
      this.offset = (miss - (share(miss, first, 192) | 0)) | 0;
      this.velocity = (this.velocity + (share(miss, first >> 11, 208) | 0)) | 0;
      this.acceleration = ((share(this.acceleration, second >> 11, 192) | 0) + (share(miss, second, 192) | 0)) | 0;
      this.value -= this.offset;
    }

    if (this.isJolt()) {
      this.size = Math.max(eventSize - 8, 0);
      this.sinceJolt = 0;
    } else {
      this.size = (eventSize + size) >> 1;
      this.sinceJolt = Math.min(this.sinceJolt + 1, 3);
      if (busy) this.mood = clamp(this.mood + 1 - 2 * flipped, -16, 15);
    }
    if (kind === GLIDE) this.size = 0;
    this.mode = kind;
    this.quiet = 0;
    this.negative ^= flipped;
  }
}
