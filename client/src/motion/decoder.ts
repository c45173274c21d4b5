// The range decoder and its contexts. It mirrors internal/motion/decoder.go; docs/codec.md explains the numbers.
import { type Axis, ages, clamp, GLIDE, HALT, NUDGE, unpack } from "./axis.ts";
import { ODDS } from "./tables.ts";
import type { Track } from "./track.ts";

// Where each decision's contexts start.
const ON_TELEPORT = 4;
const ON_EVENT = 5;
const ON_HALT = 173;
const ON_GLIDE = 185;
const ON_FLIP = 200;
const ON_SLOWING = 219;
const ON_FOURTH = 220;
const ON_LENGTH = 223;

// Rows of contexts for a number's bit length.
const AFTER_JOLT = 9;
const VELOCITY = 10;
const FOURTH = 11;
const PLACE = 12;

// A stir is what the axes decoded so far say about the next one.
const STIR_FIRST = 0;
const STIR_QUIET = 1;
const STIR_NUDGE = 2;
const STIR_JOLT = 3;
const STIR_GLIDE = 4;
const STIR_HALT = 5;
const STIR_ROTATION = 6;
const STIR_ROTATION_JOLT = 7;

const expand = (level: number) => ((4 + (level & 3)) << (level >> 2)) >> 2;
/** For each context, the chance of a 0 out of 4,096. */
const chances = Int16Array.from(unpack(ODDS), (level) => (level > 44 ? expand(88 - level) : 4096 - expand(level)));

function eventRow({ mode, quiet, size }: Axis): number {
  const age = ages[quiet];
  if (mode === NUDGE) return clamp(((size - 3 * age + 16) / 6) | 0, 0, 13);
  if (mode === GLIDE) return 14 + ((age + 2) >> 2);
  return mode === HALT ? 17 + Math.min(((age + 2) / 3) | 0, 2) : 20;
}

/** Reads chunks: call reset, then get for the same tracks, in the same order, as the server put. */
export class Decoder {
  /** Whether the chunk held a number that no encoder writes. Most damage shows only in the tracks' hashes. */
  failed = false;
  #bytes: Uint8Array = new Uint8Array();
  #at = 0;
  #end = 0;
  #code = 0;
  #width = 0;
  /** The last byte read, whose low 2 bits are not yet in code. */
  #spare = 0;

  /** Starts on the chunk from start up to end. */
  reset(bytes: Uint8Array, start: number, end: number): void {
    this.failed = false;
    this.#bytes = bytes;
    this.#at = start;
    this.#end = end;
    this.#code = this.#spare = 0;
    for (let i = 0; i < 4; i++) this.#shift();
    this.#width = 1 << 30;
  }

  /** Stores the track's residual for this sync, for advance to apply. It may be repeated from another chunk. */
  get(track: Track): void {
    if (track.eventful) track.forget();
    let coded = track.live;
    if (this.#decide(coded === 0 ? 0 : coded === 63 ? 1 : coded & 7 ? 3 : 2)) {
      coded = 63;
      track.eventful = true;
      if (this.#decide(ON_TELEPORT)) {
        track.largest = this.#bits(3);
        for (const axis of track.axes) {
          const size = this.#lower(this.#length(PLACE, 13)) - 1;
          axis.residual = size && this.#bits(1) ? -size : size;
        }
        this.#fourth(track, ON_FOURTH);
        return;
      }
    }
    let stir = STIR_FIRST;
    let jolt = 0;
    let stirred = 0;
    for (let i = 0; coded >> i; i++) {
      if (i === 3) {
        stir = stir === STIR_JOLT || stir === STIR_HALT ? STIR_ROTATION_JOLT : STIR_ROTATION;
        jolt = stirred = 0;
      }
      if (((coded >> i) & 1) === 0) continue;
      const axis = track.axes[i];
      if (this.#decide(ON_EVENT + 8 * eventRow(axis) + stir)) {
        this.#event(axis, stir, jolt);
        track.eventful = true;
        stirred = 1;
        if (axis.kind !== NUDGE) stir = axis.kind === HALT ? STIR_HALT : STIR_GLIDE;
        else if (axis.isJolt()) {
          stir = STIR_JOLT;
          jolt = axis.length;
        } else if (stir !== STIR_JOLT) stir = STIR_NUDGE;
      } else if (stir === STIR_FIRST || stir >= STIR_ROTATION) stir = STIR_QUIET;
    }
    if (coded > 7) this.#fourth(track, ON_FOURTH + stirred + Math.min(jolt, 1));
  }

  #event(axis: Axis, stir: number, jolt: number): void {
    const { mode, quiet, size, sinceJolt } = axis;
    const tracking = mode === NUDGE;
    const busy = tracking && quiet < 3;
    const age = ages[quiet];
    axis.kind = NUDGE;
    if (axis.moving()) {
      const stirred = stir >= STIR_NUDGE && stir <= STIR_HALT ? 1 : 0;
      const row = tracking ? Math.min(sinceJolt, 1) + Math.min(quiet, 1) : 3;
      if (this.#decide(ON_HALT + 3 * row + (stir === STIR_HALT ? 2 : stirred))) {
        axis.kind = HALT;
        return;
      }
      if (this.#decide(ON_GLIDE + 3 * (tracking ? sinceJolt : 4) + (stir === STIR_GLIDE ? 2 : stirred))) {
        axis.kind = GLIDE;
      }
    }
    let flip = 16 + ((mode + 1) >> 1);
    if (tracking) flip = busy && sinceJolt === 0 ? 15 : 3 * Math.min((age + 1) >> 1, 4) + (((axis.mood + 16) / 11) | 0);
    const negative = this.#decide(ON_FLIP + flip) ^ axis.negative;

    const expected = busy ? Math.max(size - 8, 16) >> 4 : 1;
    let row = busy ? 1 + clamp((size - 16) >> 3, 0, 2) : 0;
    if (jolt > expected) row = AFTER_JOLT;
    else if (!tracking) row = mode === GLIDE ? 7 : 8;
    else if (expected > 1) row = 2 + Math.min(expected, 4);
    axis.length = this.#length(row, Math.max(expected, jolt));
    axis.residual = this.#lower(axis.length) * (1 - 2 * negative);

    if (axis.kind === GLIDE) {
      axis.quarter = this.#bits(2);
      const falling = this.#decide(ON_SLOWING) ^ negative;
      const length = this.#length(VELOCITY, Math.min(axis.length, 16) + 7 - (((age * 2) / 3) | 0));
      axis.change = ((this.#lower(length) - 1) * (1 - 2 * falling)) | 0;
    }
  }

  #fourth(track: Track, context: number): void {
    if (this.#decide(context)) {
      track.fourth = this.#lower(this.#length(FOURTH, 1)) * (1 - 2 * this.#bits(1));
      track.eventful = true;
    }
  }

  /** A number's bit length, counted outward from the expected one. */
  #length(row: number, expected: number): number {
    const context = ON_LENGTH + 7 * row;
    const shorter = expected > 1 && this.#decide(context);
    let k = 0;
    if (shorter) while (k < 4 && expected - k > 2 && this.#decide(context + 1 + Math.min(k, 1))) k++;
    else while (k < 4 && this.#decide(context + 3 + k)) k++;
    const length = k === 4 ? this.#bits(6) + 1 : shorter ? expected - 1 - k : expected + k;
    if (length <= 40) return length;
    this.failed = true;
    return 1;
  }

  /** The number of the given bit length. */
  #lower(length: number): number {
    let n = 1;
    for (let count = length - 1; count > 0; count -= 8) {
      const part = Math.min(count, 8);
      n = n * (1 << part) + this.#bits(part);
    }
    return n;
  }

  /** Up to 8 plain bits. */
  #bits(count: number): number {
    this.#width >>= count;
    const value = (this.#code / this.#width) | 0;
    this.#code -= value * this.#width;
    while (this.#width < 1 << 22) this.#shift();
    if (value >> count === 0) return value;
    this.failed = true;
    return 0;
  }

  #decide(context: number): number {
    const zero = Math.imul(this.#width >> 12, chances[context]);
    let bit = 0;
    if (this.#code < zero) this.#width = zero;
    else {
      bit = 1;
      this.#code -= zero;
      this.#width -= zero;
    }
    while (this.#width < 1 << 22) this.#shift();
    return bit;
  }

  #shift(): void {
    const next = this.#at < this.#end ? this.#bytes[this.#at++] : 0;
    this.#code = (this.#code << 8) | ((this.#spare & 3) << 6) | (next >> 2);
    this.#spare = next;
    this.#width <<= 8;
  }
}
