// One entity's guess from one sync. It is held to Go's internal/extrapolate by vectors, since the server repeats it.
import type { Level } from "../collision/level.ts";
import { Frame } from "../flat/frame.ts";
import { add, addScaled, dot, lerp, scale, sub, type Vec3, vec3 } from "../math.ts";
import type { Flat } from "../protocol.ts";

/** The value of the slot "$extrapolate". @internal */
export interface Settings {
  /** Milliseconds until a guess has come to rest. */
  limit: number;
  /** Whether the level stops it, as an upright capsule whose centre is `lift` above its position. */
  stops: boolean;
  radius: number;
  height: number;
  lift: number;
}

/** A room's rates, and how it lies. @internal */
export interface Rates {
  tickRate: number;
  framesPerSync: number;
  flat?: Flat | undefined;
}

const SEGMENTS = 8; // straight pieces in a path
const SLIDES = 3; // surfaces that one of them may meet
const NOISE = 4; // m/s² that rounded positions show by themselves
const MAX_GRAVITY = 40; // a sharper fall was a knock

/** How many syncs back the two older samples of a guess are: about a 30th and a 10th of a second. @internal */
export function reach({ tickRate, framesPerSync }: Rates): [near: number, far: number] {
  const near = Math.max(Math.round(tickRate / (30 * framesPerSync)), 1);
  return [near, Math.max(Math.round(tickRate / (10 * framesPerSync)), near + 1)];
}

const horizontal = (v: Vec3) => Math.sqrt(v.x * v.x + v.z * v.z);

/** An acceleration less what may be noise. */
const firm = (acceleration: number) => Math.max(Math.min(acceleration, 2 * (acceleration - NOISE)), 0);

/** It is worked out as far as it is asked for, and then kept, so a level that changes does not make it jump. @internal */
export class Path {
  readonly #settings: Settings;
  /** That velocity and gravity are in, if the room is flat. */
  readonly #frame: Frame | undefined;
  readonly #velocity = vec3();
  /** The share of its horizontal velocity that it loses in a second. */
  readonly #slowing: number = 0;
  readonly #gravity: number;
  readonly #knots: Vec3[];

  /** Takes the positions at a sync and at the two of `reach` before it. */
  constructor(settings: Settings, at: Vec3, near: Vec3, far: Vec3, rates: Rates) {
    const [nearAge, farAge] = reach(rates).map((syncs) => syncs * (rates.framesPerSync / rates.tickRate));
    this.#frame = rates.flat && new Frame(rates.flat);
    const [late, early] = [scale(sub(at, near), 1 / nearAge), scale(sub(near, far), 1 / (farAge - nearAge))].map(
      (velocity) => this.#frame?.inward(velocity) ?? velocity,
    );
    const speed = horizontal(late);
    // Only braking and falling are carried on. Speeding up or turning may end at any moment, and would overshoot.
    const braking = firm((horizontal(early) - speed) / (farAge / 2));
    const left = speed - (braking * nearAge) / 2;
    if (left > 0) {
      this.#velocity = scale(late, left / speed);
      this.#slowing = braking / left;
    }
    this.#gravity = Math.min(firm((early.y - late.y) / (farAge / 2)), MAX_GRAVITY);
    this.#velocity.y = late.y - (this.#gravity * nearAge) / 2;
    this.#settings = settings;
    this.#knots = [at];
  }

  /** Returns the guessed position some seconds after the sync. Do not modify it. */
  at(lead: number, level: Level): Vec3 {
    const knots = this.#knots;
    if (!this.#settings.limit || lead <= 0) return knots[0];
    const along = Math.min((lead * 1000) / this.#settings.limit, 1) * SEGMENTS;
    const end = Math.ceil(along);
    for (let i = knots.length; i <= end; i++) {
      knots.push(this.#slide(level, knots[i - 1], sub(this.#travel(i), this.#travel(i - 1))));
    }
    return lerp(knots[end - 1], knots[end], along - (end - 1));
  }

  /** How far a knot is from the first, with nothing in the way. It keeps its pace for half of the limit, and then eases. */
  #travel(knot: number): Vec3 {
    const { x, y, z } = this.#velocity;
    const share = knot / SEGMENTS;
    const easing = Math.max(share - 0.5, 0);
    const t = ((share - easing * easing) * this.#settings.limit) / 1000;
    const running = Math.min(t, 1 / this.#slowing);
    const run = running - (this.#slowing * running * running) / 2;
    const by = vec3(x * run, y * t - (this.#gravity * t * t) / 2, z * run);
    return this.#frame?.outward(by) ?? by;
  }

  /** Returns where a motion ends, after it has glanced off the level. */
  #slide(level: Level, start: Vec3, whole: Vec3): Vec3 {
    const { stops, radius, height, lift } = this.#settings;
    if (!stops || !dot(whole, whole)) return add(start, whole);
    const shape = { half: vec3(0, Math.max(height / 2 - radius, 0)), radius };
    let from = start;
    let motion = whole;
    for (let i = 0; i < SLIDES; i++) {
      const position = add(from, vec3(0, lift));
      const hit = level.sweep({ shape, position }, add(position, motion));
      if (!hit) return add(from, motion);
      from = addScaled(from, motion, hit.fraction);
      motion = scale(motion, 1 - hit.fraction);
      motion = addScaled(motion, hit.normal, -dot(motion, hit.normal));
    }
    return from;
  }
}
