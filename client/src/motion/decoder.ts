// The range decoder and its contexts. It mirrors internal/motion/decoder.go; docs/codec.md explains the numbers.
import { type Axis, ages, clamp, unpack } from "./axis.ts";
import {
  AFTER_JOLT,
  FOURTH,
  GLIDE,
  HALT,
  NUDGE,
  ON_EVENT,
  ON_FLIP,
  ON_FOURTH,
  ON_GLIDE,
  ON_HALT,
  ON_LENGTH,
  ON_SLOWING,
  ON_STEER,
  ON_TELEPORT,
  PLACE,
  STIR_FIRST,
  STIR_GLIDE,
  STIR_HALT,
  STIR_JOLT,
  STIR_NUDGE,
  STIR_POSITION,
  STIR_POSITION_JOLT,
  STIR_QUIET,
  VELOCITY,
} from "./format.ts";
import { ODDS } from "./tables.ts";
import type { Track } from "./track.ts";

const expand = (level: number) => ((4 + (level & 3)) << (level >> 2)) >> 2;
/** For each context, the chance of a 0 out of 4,096. */
const chances = Int16Array.from(unpack(ODDS), (level) => (level > 44 ? expand(88 - level) : 4096 - expand(level)));

/** By mode, age and size: the first context for whether an axis has an event. */
const eventContexts = new Uint8Array(1 << 14).map((_, i) => {
  const age = (i >> 8) & 15;
  const rows = [20, clamp(((i & 255) - 3 * age + 16) / 6, 0, 13), 14 + age / 4, 17 + Math.min((age + 2) / 3, 2)];
  return ON_EVENT + (rows[i >> 12] << 3);
});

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
      coded = track.coded;
      track.eventful = true;
      if (this.#decide(ON_TELEPORT)) {
        track.largest = this.#bits(3);
        for (const [i, axis] of track.axes.entries()) {
          const size = (coded >> i) & 1 && this.#lower(this.#length(PLACE, 13)) - 1;
          axis.residual = size && this.#bits(1) ? -size : size;
        }
        this.#fourth(track, ON_FOURTH);
        return;
      }
      track.switched = this.#decide(ON_STEER);
    }
    const stir = coded > 7 ? this.#axes(track, coded & 56, STIR_FIRST) : STIR_FIRST;
    this.#axes(track, coded & 7, stir === STIR_JOLT || stir === STIR_HALT ? STIR_POSITION_JOLT : STIR_POSITION);
  }

  /** Reads the axes of rotation or those of position, and returns the stir after them. */
  #axes(track: Track, coded: number, stir: number): number {
    let jolt = 0;
    for (let rest = coded; rest !== 0; rest &= rest - 1) {
      const i = 31 - Math.clz32(rest & -rest);
      const axis = track.axes[i];
      if (this.#decide(eventContexts[(axis.mode << 12) | (ages[axis.quiet] << 8) | axis.size] + stir)) {
        this.#event(axis, stir, jolt);
        track.eventful = true;
        track.told |= 1 << i;
        if (axis.kind !== NUDGE) stir = axis.kind === HALT ? STIR_HALT : STIR_GLIDE;
        else if (axis.isJolt()) {
          stir = STIR_JOLT;
          jolt = axis.length;
        } else if (stir !== STIR_JOLT) stir = STIR_NUDGE;
      } else if (stir === STIR_FIRST || stir >= STIR_POSITION) stir = STIR_QUIET;
    }
    if (coded > 7) this.#fourth(track, ON_FOURTH + Math.min(track.told, 1) + Math.min(jolt, 1));
    return stir;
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
    // Most decisions are a likely 0. That case is kept small, so that it is inlined.
    if (this.#code >= zero || zero < 1 << 22) return this.#narrow(zero);
    this.#width = zero;
    return 0;
  }

  #narrow(zero: number): number {
    const bit = this.#code < zero ? 0 : 1;
    this.#code -= zero & -bit;
    this.#width = bit ? this.#width - zero : zero;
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
