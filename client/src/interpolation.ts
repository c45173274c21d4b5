import type { Quat, Vec3 } from "./math.ts";
import type { Track } from "./motion/index.ts";

/** Where something is, which way it faces and how big it is. */
export interface Transform {
  position: Vec3;
  rotation: Quat;
  scale: Vec3;
}

export function identity(): Transform {
  return { position: { x: 0, y: 0, z: 0 }, rotation: { x: 0, y: 0, z: 0, w: 1 }, scale: { x: 1, y: 1, z: 1 } };
}

const between = (a: number, b: number, blend: number) => a + (b - a) * blend;

/** One axis of a scale. A mirror image is not reached by shrinking to nothing, so a change of sign snaps. */
export const scaleBetween = (a: number, b: number, blend: number) => (a * b < 0 ? a : between(a, b, blend));

const SPAN = 0.5; // seconds of samples to keep
const STRIDE = 11; // numbers in a sample: position, rotation, scale, teleports

/** The syncs whose samples are kept, and the moment among them that is being drawn. @internal */
export class Playhead {
  /** How many samples each entity keeps. */
  readonly size: number;
  /** Counts syncs. */
  newest = -1;
  /** The server time of the newest sync. */
  newestTime = -Infinity;
  /** The server time being drawn: `blend` of the way from sync `from` to the next. */
  time = 0;
  from = 0;
  blend = 0;
  /** The server time last asked for, which the samples may not reach. */
  sought = 0;
  /** Changes whenever what is drawn may have. */
  frame = 0;
  /** Set by the plugin that extrapolates: it hears of each frame, and changes what samples of some life gave. */
  onDraw?: () => void;
  mix?: (out: Transform, samples?: Samples, life?: number) => void;
  readonly #interval: number;
  #first = 0;

  constructor(interval: number) {
    this.#interval = interval;
    this.size = Math.ceil(SPAN / interval) + 2;
  }

  get oldest(): number {
    return Math.max(this.#first, this.newest - this.size + 1);
  }

  /** What acks report. While the newest sync is held it is negative, so that the server follows a steady clock. */
  get behind(): number {
    return this.newestTime - (this.time < this.newestTime ? this.time : Math.max(this.time, this.sought));
  }

  /** Returns the count of a kept sync, given its server time. */
  syncAt(time: number): number {
    return this.newest - Math.round((this.newestTime - time) / this.#interval);
  }

  /** Opens the next sync. Nothing is drawn across syncs that were skipped. */
  push(time: number): void {
    this.newest++;
    this.frame++;
    if (Math.abs(time - this.newestTime - this.#interval) > 1e-6) this.#first = this.newest;
    this.newestTime = time;
  }

  /** Moves to a server time, or as near as the samples reach. */
  seek(time: number): void {
    // Rounding makes a sync's own time give exactly its samples, which matters where they snap.
    const syncs = Math.round(((this.newestTime - time) / this.#interval) * 1e8) / 1e8;
    const behind = Math.max(0, Math.min(syncs, this.newest - this.oldest));
    this.sought = time;
    this.time = this.newestTime - behind * this.#interval;
    this.from = this.newest - Math.ceil(behind);
    this.blend = Math.ceil(behind) - behind;
    this.frame++;
  }
}

/** One entity's ring of transforms, a sample for each sync. @internal */
export class Samples {
  /** The sync of its first sample. */
  readonly first: number;
  readonly #playhead: Playhead;
  readonly #ring: Float64Array;
  #last = 0;

  constructor(playhead: Playhead) {
    this.#playhead = playhead;
    this.#ring = new Float64Array(playhead.size * STRIDE);
    this.first = playhead.newest;
  }

  #at(sync: number): number {
    return (Math.max(Math.min(sync, this.#last), this.first) % this.#playhead.size) * STRIDE;
  }

  record(track: Track, scale: Vec3 | undefined, teleports: number): void {
    const ring = this.#ring;
    this.#last = this.#playhead.newest;
    const at = this.#at(this.#last);
    ring[at] = track.x;
    ring[at + 1] = track.y;
    ring[at + 2] = track.z;
    ring[at + 3] = track.qx;
    ring[at + 4] = track.qy;
    ring[at + 5] = track.qz;
    ring[at + 6] = track.qw;
    ring[at + 7] = scale ? scale.x : 1;
    ring[at + 8] = scale ? scale.y : 1;
    ring[at + 9] = scale ? scale.z : 1;
    ring[at + 10] = teleports;
  }

  /** Writes the transform that lies `blend` of the way from a sync to the next, and returns its count of teleports. */
  read(out: Transform, sync: number, blend: number): number {
    const a = this.#at(sync);
    const next = this.#at(sync + 1);
    const b = blend && this.#ring[a + 10] === this.#ring[next + 10] ? next : a;
    this.#vector(out.position, a, b, blend, between);
    this.#vector(out.scale, a + 7, b + 7, blend, scaleBetween);
    this.#rotation(out.rotation, a + 3, b + 3, blend);
    return this.#ring[a + 10];
  }

  #vector(out: Vec3, a: number, b: number, blend: number, mix: typeof between): void {
    const ring = this.#ring;
    out.x = mix(ring[a], ring[b], blend);
    out.y = mix(ring[a + 1], ring[b + 1], blend);
    out.z = mix(ring[a + 2], ring[b + 2], blend);
  }

  /** As nlerp, in place: this runs for thousands of entities a frame. */
  #rotation(out: Quat, a: number, b: number, blend: number): void {
    const ring = this.#ring;
    const dot = ring[a] * ring[b] + ring[a + 1] * ring[b + 1] + ring[a + 2] * ring[b + 2] + ring[a + 3] * ring[b + 3];
    const toward = dot < 0 ? -blend : blend;
    const x = ring[a] * (1 - blend) + ring[b] * toward;
    const y = ring[a + 1] * (1 - blend) + ring[b + 1] * toward;
    const z = ring[a + 2] * (1 - blend) + ring[b + 2] * toward;
    const w = ring[a + 3] * (1 - blend) + ring[b + 3] * toward;
    const size = Math.sqrt(x * x + y * y + z * z + w * w);
    out.x = size && x / size;
    out.y = size && y / size;
    out.z = size && z / size;
    out.w = size ? w / size : 1;
  }
}
