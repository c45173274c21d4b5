import { invalid } from "./errors.ts";
import { identity, scaleBetween, type Transform } from "./interpolation.ts";
import { length, lerp, nlerp, type Quat, type Vec3, vec3 } from "./math.ts";
import type { Track } from "./motion/index.ts";
import { type Sample, sizeOf } from "./packer.ts";
import * as wire from "./protocol.ts";
import type { Driver } from "./stepper.ts";
import { utf8, Writer } from "./writer.ts";

/** This client's own state of an entity that it moves. Change it in `onStep`. */
export interface Control extends Transform {
  /** The game's to use, and never sent. A reset sets it and the server's impulses add to it. */
  velocity: Vec3;
  /** The movement mode to claim, of up to 32 bytes. A reset empties it. */
  mode: string;
  /** Seconds over which a correction of position is applied; 0 applies it at once. The default is 0.1. */
  ease: number;
}

/** What the server changed about an entity that this client moves. */
export interface Correction {
  /** To add to the position. */
  offset?: Vec3;
  rotation?: Quat;
  scale?: Vec3;
  /** To add to the velocity. */
  impulse?: Vec3;
  /** The entity was put somewhere, as by a teleport, rather than nudged. */
  reset?: boolean;
}

const UNIT = 256; // one whole correction, in a move's progress
const NARROW = 1024; // metres from the origin within which single precision is enough
const MAX_MODE = 32;
/**
 * Metres under which a correction may be only the server's answer to rounding.
 * The move that reports one is not rounded, or the two could answer each other for ever.
 */
const FINE = 0.002;

function copy(to: Transform, from: Transform): void {
  Object.assign(to.position, vector(from.position));
  Object.assign(to.rotation, vector(from.rotation), { w: from.rotation.w });
  Object.assign(to.scale, vector(from.scale));
}

// A game may put its engine's own vectors in a control, whose axes can be accessors.
const vector = ({ x, y, z }: Vec3): Vec3 => ({ x, y, z });
const differs = (a: Vec3, b: Vec3) => a.x !== b.x || a.y !== b.y || a.z !== b.z;
const finite = (v: Vec3) => Number.isFinite(v.x) && Number.isFinite(v.y) && Number.isFinite(v.z);

function push(to: Vec3, v: Vec3, scale: number): void {
  to.x += v.x * scale;
  to.y += v.y * scale;
  to.z += v.z * scale;
}

/** What a mover needs to know of its entity. */
interface Moved {
  readonly id: number;
  readonly frozen: boolean;
  readonly track: Track | undefined;
  newest(): Transform;
}

/** Turns a control's changes into moves, and the server's corrections into changes. @internal */
export class Mover implements Control, Driver {
  position = identity().position;
  rotation = identity().rotation;
  scale = identity().scale;
  velocity = identity().position;
  mode = "";
  ease = 0.1;
  /** Undefined from a welcome until the next reset: the old connection's epoch means nothing. */
  epoch: number | undefined;

  readonly #entity: Moved;
  /** The room is two-dimensional, so a move has no z, and its rotation no x or y. */
  readonly #flat: boolean;
  readonly #previous = identity();
  readonly #sent = identity();
  #sentMode = "";
  /** Flags that the next move must carry, changed or not. */
  #owed = 0;
  /** The next move answers a rotation or a fine offset. */
  #exact = false;
  /** Offsets not yet wholly applied, oldest first. */
  #offsets: Vec3[] = [];
  #progress = 0;
  #easeLeft = 0;

  constructor(entity: Moved, flat = false) {
    this.#flat = flat;
    this.#entity = entity;
  }

  reset(epoch: number, transform: Transform, velocity: Vec3): void {
    this.epoch = epoch;
    for (const to of [this, this.#previous, this.#sent]) copy(to, transform);
    Object.assign(this.velocity, velocity);
    this.mode = this.#sentMode = "";
    this.#offsets = [];
    this.#owed = this.#progress = 0;
    this.#exact = false;
  }

  correct({ offset, rotation, scale, impulse }: Correction): void {
    if (offset) {
      this.#offsets.push(vector(offset));
      this.#easeLeft = this.ease;
    }
    Object.assign(this.rotation, rotation);
    Object.assign(this.scale, scale);
    this.#owed |= (rotation ? wire.HAS_ROTATION : 0) | (scale ? wire.HAS_SCALE : 0);
    if (rotation) this.#exact = true;
    if (impulse) push(this.velocity, impulse, 1);
  }

  /** Applies this step's share of the queue, so that all of it is in within `ease` of the last to arrive. */
  beforeStep(dt: number): void {
    copy(this.#previous, this);
    const queued = this.#offsets.length * UNIT - (this.#progress % UNIT);
    let units = this.#easeLeft > dt ? Math.ceil((queued * dt) / this.#easeLeft) : queued;
    this.#easeLeft -= dt;
    while (units > 0) {
      const part = Math.min(units, UNIT - (this.#progress % UNIT));
      push(this.position, this.#offsets[0], part / UNIT);
      if (length(this.#offsets[0]) < FINE) this.#exact = true;
      units -= part;
      this.#progress += part;
      this.#owed |= wire.HAS_POSITION | wire.HAS_PROGRESS;
      if (this.#progress % UNIT === 0) this.#offsets.shift();
    }
    this.#holdIfFrozen();
  }

  /**
   * Keeps a frozen entity where the server has it, with no position to send.
   * The corrections that this leaves unacknowledged end with the reset that releases it.
   */
  #holdIfFrozen(): void {
    if (!this.#entity.frozen) return;
    for (const to of [this, this.#sent]) Object.assign(to.position, this.#entity.newest().position);
    Object.assign(this.velocity, vec3());
    this.#owed &= ~(wire.HAS_POSITION | wire.HAS_PROGRESS);
  }

  afterStep(room: number, places: number[]): Sample | undefined | false {
    const { position, rotation, scale, mode, epoch } = this;
    const { id, track } = this.#entity;
    const sent = this.#sent;
    this.#holdIfFrozen();
    this.#check();
    let flags = this.#owed;
    if (differs(position, sent.position)) flags |= wire.HAS_POSITION;
    if (differs(rotation, sent.rotation) || rotation.w !== sent.rotation.w) flags |= wire.HAS_ROTATION;
    if (differs(scale, sent.scale)) flags |= wire.HAS_SCALE;
    if (mode !== this.#sentMode) flags |= wire.HAS_MODE;
    if (!flags || epoch === undefined) return undefined;
    const far = Math.max(Math.abs(position.x), Math.abs(position.y), Math.abs(position.z)) > NARROW;
    if (far && flags & wire.HAS_POSITION) flags |= wire.WIDE;

    if (this.#flat) flags |= wire.FLAT;
    const [place, size] = [position, scale].map(({ x, y, z }) => (this.#flat ? [x, y] : [x, y, z]));
    const turn = [rotation.x, rotation.y, rotation.z, rotation.w].slice(this.#flat ? 2 : 0);

    const w = new Writer().byte(wire.OP_MOVE).entity(id).uint(epoch).byte(flags);
    if (flags & wire.HAS_POSITION) for (const axis of place) w.float(axis, far ? 8 : 4);
    if (flags & wire.HAS_ROTATION) for (const axis of turn) w.float(axis, 4);
    if (flags & wire.HAS_SCALE) for (const axis of size) w.float(axis, 8);
    if (flags & wire.HAS_PROGRESS) w.uint(this.#progress);
    if (flags & wire.HAS_MODE) w.bytes(utf8(mode));
    const op = w.take();
    const format = track?.moveFormat(places) ?? places;
    if (sizeOf(op, format) > room) return false;

    const part = (flag: number, shift: number, ...axes: number[]) =>
      axes.map((axis) => (flags & flag ? axis * 2 ** shift : undefined));
    const values = [
      ...part(wire.HAS_POSITION, format[0], ...place),
      ...part(wire.HAS_ROTATION, format[1], ...turn),
      ...part(wire.HAS_PROGRESS, 0, this.#progress),
    ];
    const exact = this.#exact || !!(flags & (wire.HAS_SCALE | wire.HAS_MODE));
    copy(sent, this);
    this.#sentMode = mode;
    this.#owed = 0;
    this.#exact = false;
    return { entity: id, epoch, op, format, values, exact };
  }

  /** Undoes a state that the server would hold against the player, and says why. */
  #check(): void {
    if (!(finite(this.position) && finite(this.rotation) && Number.isFinite(this.rotation.w) && finite(this.scale))) {
      for (const to of [this, this.#previous]) copy(to, this.#sent);
      invalid("a control's position, rotation and scale must be finite; the step was undone");
    }
    if (this.mode !== this.#sentMode && (typeof this.mode !== "string" || utf8(this.mode).length > MAX_MODE)) {
      this.mode = this.#sentMode;
      invalid(`a control's mode must be a string of up to ${MAX_MODE} bytes`);
    }
  }

  draw(out: Transform, blend: number): void {
    Object.assign(out.position, lerp(this.#previous.position, this.position, blend));
    Object.assign(out.rotation, nlerp(this.#previous.rotation, this.rotation, blend));
    for (const axis of ["x", "y", "z"] as const) {
      out.scale[axis] = scaleBetween(this.#previous.scale[axis], this.scale[axis], blend);
    }
  }
}
