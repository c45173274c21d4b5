// Mirrors Go's flat/step.go operation for operation. Change both, or the shared vectors fail.
import { type Body, newBody, touching } from "../collision/body.ts";
import { type CharacterConfig, type Collider, Level, sphere, stepCharacter } from "../index.ts";
import { bodyOf } from "../level/asset.ts";
import { type Vec3, vec3 } from "../math.ts";
import { Frame } from "./frame.ts";

/** All that a body carries from one step to the next. A `Control` will do, and is given the rest. */
export interface FlatState {
  /** Of the centre from above, and of the feet from the side. */
  position: Vec3;
  velocity: Vec3;
}

/** Metres that a collider reaches to either side of the plane. */
const DEPTH = 1e6;
const MARGIN = 0.2;

/** A collider as it is upright, in the frame of a `metre` and an `up`. @internal */
export interface Solid {
  collider: Collider;
  body: Body | undefined;
  metre: number;
  up: number;
}

/** By a level's own bodies, which never change: a collider that moves gets a new one. */
const stood = new WeakMap<Body, Solid>();

/** In metres, or in metres over some time. */
const DEFAULTS = {
  radius: 0.4,
  height: 1.8,
  speed: 8,
  jumpSpeed: 9,
  gravity: 25,
  maxFallSpeed: 40,
  acceleration: 80,
  stepHeight: 0.3,
  crouchHeight: 0,
};

export const finite = (x: number): number => (Math.abs(x) <= 3.4028234663852886e38 ? x : 0);

/** A body part-way through a step, upright and in metres. @internal */
export class Upright {
  readonly config = { ...DEFAULTS, maxSlope: 1.2, crouchPace: 0.5, filled: true };
  readonly body: FlatState & { airborne: boolean };
  /** The colliders around it. */
  readonly patch = new Level();
  readonly #level: Level;
  readonly #frame: Frame;

  constructor(given: CharacterConfig, level: Level, side: boolean, { position, velocity }: FlatState) {
    const flat = { unit: 1, ...level.flat, side };
    const frame = new Frame(flat);
    const { config } = this;
    const setting = (name: keyof typeof DEFAULTS | "maxSlope" | "crouchPace", fallback: number) => {
      const value = (given as Record<string, number | undefined>)[name];
      return given.filled ? (value ?? fallback) : value || fallback;
    };
    for (const name of Object.keys(DEFAULTS) as (keyof typeof DEFAULTS)[]) {
      config[name] = setting(name, DEFAULTS[name] * flat.unit) / frame.metre;
    }
    config.maxSlope = setting("maxSlope", config.maxSlope);
    config.crouchPace = setting("crouchPace", config.crouchPace);
    config.height = Math.max(side ? config.height : 0, 2 * config.radius);
    this.#level = level;
    this.#frame = frame;
    this.body = {
      position: frame.inward(position),
      velocity: frame.inward(vec3(finite(velocity.x), finite(velocity.y))),
      airborne: false,
    };
  }

  /** One of the level's colliders, upright. */
  solid(id: number): Solid | undefined {
    const source = bodyOf(this.#level, id);
    const { metre, up } = this.#frame;
    const known = source && stood.get(source);
    if (!source || (known?.metre === metre && known.up === up)) return known;
    const { half, radius, rotation, oneWay } = source;
    const [width, height] = [half.x / metre, half.y / metre];
    const collider = {
      shape: {
        half: up ? vec3(width, height, DEPTH) : vec3(width, DEPTH, height),
        radius: radius <= touching ? 0 : radius / metre,
      },
      position: this.#frame.inward(source.centre),
      rotation: { x: 0, y: up ? 0 : -rotation.z, z: rotation.z * up, w: rotation.w },
      oneWay,
    };
    const solid = { collider, body: newBody(collider), metre, up };
    stood.set(source, solid);
    return solid;
  }

  /** Visits each collider that a step of some seconds may touch, and those some metres further. */
  eachNear(dt: number, further: number, visit: (id: number, solid: Solid) => void): void {
    const { config, body } = this;
    const frame = this.#frame;
    const { x, y, z } = body.velocity;
    const speed = Math.abs(x) + Math.abs(y) + Math.abs(z) + config.speed + config.jumpSpeed + config.gravity * dt;
    const distance =
      config.height + further + MARGIN + Math.max(config.stepHeight, 0) + speed * dt * (1 + config.maxSlope);
    const area = { shape: sphere(Math.min(distance * frame.metre, 1e9)), position: frame.outward(body.position) };
    for (const id of this.#level.overlap(area)) {
      const solid = this.solid(id);
      if (solid) visit(id, solid);
    }
  }

  /** Puts a collider into the patch. */
  keep(body: Body | undefined): void {
    this.patch.bodies.set(this.patch.bodies.size + 1, body);
  }

  step(x: number, z: number, dt: number): void {
    stepCharacter(this.config, this.patch, this.body, { x, z, jump: false }, dt);
  }

  /** Writes the outcome to a state. */
  finish(state: FlatState): void {
    state.position = this.#frame.outward(this.body.position);
    state.velocity = this.#frame.outward(this.body.velocity);
  }
}

/** The direction to move in. Longer than 1 counts as 1. */
export interface TopDownInput {
  x: number;
  y: number;
}

/**
 * Advances a circle by `dt` seconds through a level that is seen from above. It slides along walls. Of the config,
 * which is in the room's units, it uses `radius`, `speed` and `acceleration`. The state gets new vectors.
 */
export function stepTopDown(
  config: CharacterConfig,
  level: Level,
  state: FlatState,
  input: TopDownInput,
  dt: number,
): void {
  if (!(finite(dt) > 0)) return;
  const mover = new Upright(config, level, false, state);
  mover.config.gravity = 0;
  mover.eachNear(dt, 0, (_, solid) => mover.keep(solid.body));
  mover.step(input.x, input.y, dt);
  mover.finish(state);
}
