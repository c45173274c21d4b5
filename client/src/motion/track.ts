// One entity's predictor. It mirrors the receiver's half of internal/motion; docs/codec.md explains the numbers.
import { Axis, clamp } from "./axis.ts";
import { DORMANT, GLIDE, GRID, NUDGE, ROUNDER, STEP, TURN_UNITS } from "./format.ts";

const quaternion = new Float64Array(4);
const before = new Float64Array(4);

/** Start a track with readState, then call advance once a sync, after every chunk has been decoded. */
export class Track {
  x = 0;
  y = 0;
  z = 0;
  // Each component is within half the precision, so the quaternion's length is only close to 1.
  qx = 0;
  qy = 0;
  qz = 0;
  qw = 1;

  // The rest is for Decoder.
  /** Three of position, then three of the quaternion. Its fourth component is derived from unit length. */
  axes = Array.from({ length: 6 }, () => new Axis());
  /** A bit for each axis that is not dormant. */
  live = 0;
  /** A bit for each axis that it has. A flat track has only x, y and the last. */
  coded = 63;
  /** Whether a residual is pending. */
  eventful = false;
  /** A bit for each axis that has a pending event. */
  told = 0;
  /** A pending teleport's derived component, plus 4 if that is negative; otherwise -1. */
  largest = -1;
  /** The derived component's pending residual. */
  fourth = 0;
  /** 1 if steering is about to go on or off. */
  switched = 0;

  /** Two bits for the component on each rotation axis, then two for the derived one. */
  #order = 0xe4;
  #sign = 1;
  #bias = 0;
  /** 1 if the velocity turns with the entity, and then the last sync's turn about the vertical. */
  #steered = 0;
  #turned = 0;
  #derived = 0;
  #derivedVelocity = 0;
  #derivedOutput = 0;
  /** Metres in a unit, and units in a quaternion component of 1. */
  #unit = 0;
  #one = 1;

  /**
   * Returns the binary places of a packed move's position and rotation, from the least that the packer asks for.
   * A position's unit is at most a sixteenth of its precision, and a rotation's at most a quarter.
   */
  moveFormat([position, rotation]: number[]): number[] {
    while (this.#unit * 256 * 2 ** position < 1) position++;
    while (1024 * 2 ** rotation < this.#one) rotation++;
    return [position, rotation];
  }

  /** Loads the keyframe at offset and returns the offset after it. If it throws, discard the track. */
  readState(bytes: Uint8Array, offset: number): number {
    const check = (good: boolean) => {
      if (!good) throw new RangeError("bad motion keyframe");
    };
    const byte = () => {
      check(offset < bytes.length);
      return bytes[offset++];
    };
    const varint = () => {
      let n = 0;
      for (let scale = 1, b = 128; b > 127; scale *= 128) {
        b = byte();
        n += (b & 127) * scale;
        check(n <= 2 ** 51 && scale < 2 ** 50);
      }
      return n % 2 ? (n + 1) / -2 : n / 2;
    };
    const precision = (low: number, high: number) => {
      const code = byte();
      const step = code
        ? (code & 31) / [1, 10, 100, 1e3, 1e4, 1e5][code >> 5]
        : new DataView(Uint8Array.from({ length: 8 }, byte).buffer).getFloat64(0, true);
      check(step >= low && step <= high);
      return step;
    };
    this.#unit = precision(1e-4, 100) / 4096;
    this.#one = Math.ceil(4096 / precision(1e-5, 0.1));
    let order = byte();
    this.coded = order & 15 ? 63 : 35;
    if (this.coded < 63) order |= 4;
    const a = order & 3;
    const b = (order >> 2) & 3;
    const c = (order >> 4) & 3;
    check(a !== b && b !== c && a !== c);
    this.#order = (order & 63) | ((a ^ b ^ c) << 6);
    this.#sign = order & 64 ? -1 : 1;
    this.#bias = varint();
    this.#steered = order >> 7;
    this.#turned = this.#steered && varint() | 0;
    this.live = 0;
    for (const [i, axis] of this.axes.entries()) {
      const has = (this.coded >> i) & 1;
      const head = has && byte();
      axis.stop(DORMANT);
      axis.mode = head >> 6;
      axis.quiet = head & 63;
      axis.value = has && varint();
      if (axis.mode !== DORMANT) {
        const mood = byte();
        this.live |= 1 << i;
        axis.mood = (mood << 24) >> 27;
        axis.sinceJolt = (mood >> 1) & 3;
        axis.negative = mood & 1;
      }
      if (axis.moving()) axis.velocity = varint() | 0;
      if (axis.mode === NUDGE) {
        axis.size = byte();
        axis.acceleration = varint() | 0;
        if (axis.quiet === 0) axis.offset = varint() | 0;
      }
    }
    this.forget();
    this.#settleRotation(true);
    this.#settlePosition();
    return offset;
  }

  /** Moves on by one sync, applying the pending residual if there is one. */
  advance(): void {
    if (this.live === 0 && !this.eventful) return;
    if (this.switched) {
      this.#steered ^= 1;
      this.#turned = this.axes[0].acceleration = this.axes[2].acceleration = 0;
    }
    if (this.#steered) this.#facing(before);
    const axes = this.axes;
    let anew = false;
    let speed = 0;
    if (this.largest >= 0) {
      this.#place();
      anew = true;
    } else if (this.live > 7 && (axes[3].moving() || axes[4].moving() || axes[5].moving())) {
      let largest = 0;
      let size = Math.abs(this.#derived);
      for (let i = 3; i < 6; i++) {
        const { value, velocity } = axes[i];
        speed += velocity * velocity;
        if (Math.abs(value) > size) {
          largest = i;
          size = Math.abs(value);
        }
      }
      speed = (speed + this.#derivedVelocity * this.#derivedVelocity) * (1 / (this.#one * this.#one));
      if (speed > 1) speed = 1;
      anew = largest > 0;
      if (anew) this.#exchange(largest);
    }
    const stirred = this.live | this.told;
    for (let i = 3; i < 6; i++) {
      const axis = axes[i];
      if (axis.kind === NUDGE || axis.kind === GLIDE) this.#bias = 0;
      if ((stirred >> i) & 1) this.#advanceAxis(i, speed * axis.value);
    }
    this.#bias += this.fourth * STEP;
    this.#settleRotation(anew || this.told > 7);
    const angle = this.#steered ? this.#steer() : 0;
    const shrink = (angle * angle) / 2;
    const vx = axes[0].velocity;
    const vz = axes[2].velocity;
    if (stirred & 1) this.#advanceAxis(0, shrink * vx - angle * vz);
    if (stirred & 2) this.#advanceAxis(1, 0);
    if (stirred & 4) this.#advanceAxis(2, shrink * vz + angle * vx);
    this.#settlePosition();
    this.#clear();
  }

  #advanceAxis(i: number, pull: number): void {
    const axis = this.axes[i];
    axis.advance(axis.moving() ? (pull + ROUNDER - ROUNDER) | 0 : 0);
    this.live = axis.mode === DORMANT ? this.live & ~(1 << i) : this.live | (1 << i);
  }

  /** Sets q to the estimate of x, y, z and w. */
  #facing(q: Float64Array): void {
    for (let i = 0; i < 3; i++) q[(this.#order >> (2 * i)) & 3] = this.axes[3 + i].value;
    q[this.#order >> 6] = this.#derived;
  }

  /** The angle that the horizontal velocity turns by, once rotation has advanced from before. */
  #steer(): number {
    const q = quaternion;
    this.#facing(q);
    const yaw = 2 * (q[1] * before[3] - q[3] * before[1] + q[0] * before[2] - q[2] * before[0]);
    const last = this.#turned;
    this.#turned = (clamp(yaw * (1 / (this.#one * this.#one)), -1, 1) * TURN_UNITS + ROUNDER - ROUNDER) | 0;
    return (3 * this.#turned + last) / (4 * TURN_UNITS);
  }

  /** A digest of the predictor's state, equal to the server's. */
  hash(): number {
    let hash = this.#one;
    const mix = (n: number) => {
      hash = Math.imul(hash ^ n, 0x9e3779b1);
      hash ^= hash >>> 15;
    };
    mix((this.#order & 63) | (this.#sign & 64) | (this.#steered << 7));
    mix(this.#derivedOutput);
    mix(this.#turned);
    for (const a of this.axes) {
      mix(a.value);
      mix(Math.floor(a.value / 2 ** 32));
      mix(a.velocity);
      mix(a.acceleration);
      mix(a.offset);
      mix((a.mode << 22) | (a.quiet << 16) | (a.size << 8) | ((a.mood & 31) << 3) | (a.sinceJolt << 1) | a.negative);
    }
    return hash >>> 0;
  }

  /** Drops the pending residual. */
  forget(): void {
    for (const axis of this.axes) axis.kind = DORMANT;
    this.#clear();
  }

  #clear(): void {
    this.eventful = false;
    this.largest = -1;
    this.told = this.fourth = this.switched = 0;
  }

  #place(): void {
    for (const axis of this.axes) {
      axis.stop(DORMANT);
      axis.value = axis.residual * GRID;
    }
    this.#order = 0xe4;
    this.#swap(this.largest & 3);
    this.#sign = this.largest & 4 ? -1 : 1;
    this.live = this.#bias = this.#steered = this.#turned = 0;
  }

  /** Gives axis i to the derived component. */
  #exchange(i: number): void {
    const axis = this.axes[i];
    const sign = axis.value < 0 ? -1 : 1;
    axis.value = axis.moving() && this.#bias === 0 ? this.#derived : this.#derivedOutput;
    axis.offset = (this.#derivedOutput - axis.value) | 0;
    if (axis.moving()) {
      axis.velocity = this.#derivedVelocity | 0;
      axis.acceleration = (-axis.acceleration * sign * this.#sign) | 0;
    }
    this.#swap(i - 3);
    this.#sign = sign;
    this.#bias = 0;
  }

  #swap(place: number): void {
    const difference = ((this.#order >> (2 * place)) ^ (this.#order >> 6)) & 3;
    this.#order ^= (difference << (2 * place)) ^ (difference << 6);
  }

  #complete(a: number, b: number, c: number): number {
    const rest = this.#one * this.#one - a * a - b * b - c * c;
    return rest > 0 ? Math.imul(this.#sign, Math.sqrt(rest)) : 0;
  }

  #settlePosition(): void {
    const axes = this.axes;
    this.x = (axes[0].value + axes[0].offset) * this.#unit;
    this.y = (axes[1].value + axes[1].offset) * this.#unit;
    this.z = (axes[2].value + axes[2].offset) * this.#unit;
  }

  /** Brings up to date what follows from the rotation axes. Unless anew, they have only moved by their velocities. */
  #settleRotation(anew: boolean): void {
    const axes = this.axes;
    const a = axes[3];
    const b = axes[4];
    const c = axes[5];
    const derived = this.#complete(a.value, b.value, c.value);
    let last = this.#derived;
    let output = derived;
    if (anew) {
      last = this.#complete(a.value - a.velocity, b.value - b.velocity, c.value - c.velocity);
      output = this.#complete(a.value + a.offset, b.value + b.offset, c.value + c.offset);
    }
    this.#derived = derived;
    this.#derivedVelocity = derived - last;
    this.#derivedOutput = output + this.#bias;

    const order = this.#order;
    quaternion[order & 3] = a.value + a.offset;
    quaternion[(order >> 2) & 3] = b.value + b.offset;
    quaternion[(order >> 4) & 3] = c.value + c.offset;
    quaternion[order >> 6] = this.#derivedOutput;
    this.qx = quaternion[0] / this.#one;
    this.qy = quaternion[1] / this.#one;
    this.qz = quaternion[2] / this.#one;
    this.qw = quaternion[3] / this.#one;
  }
}
