// Mirrors Go's character package operation for operation, where the reasons are given. Change both, or the shared
// vectors fail.
import { capsule, type Hit, type Level } from "./collision/index.ts";
import { add, addScaled, cross, dot, length, normalize, scale, sub, type Vec3, vec3 } from "./math.ts";

/** All that a character carries from one step to the next. */
export interface CharacterState {
  /** Of the feet. */
  position: Vec3;
  velocity: Vec3;
  airborne: boolean;
  /** It lasts while there is no room to stand, so keep it from one step to the next. */
  crouched?: boolean;
}

/** What the player wants during one step. */
export interface CharacterInput {
  /** With `z`, the direction to move in. Longer than 1 counts as 1. */
  x: number;
  z: number;
  jump: boolean;
  /** The button is down. It needs a `crouchHeight`. */
  crouch?: boolean;
}

/** A character's size and abilities, in metres and seconds. A missing field means its default, and so does a zero one unless it is `filled`. */
export interface CharacterConfig {
  /** 0.4. */
  radius?: number;
  /** Feet to crown; 1.8. */
  height?: number;
  /** Horizontal; 8. */
  speed?: number;
  /** 9. */
  jumpSpeed?: number;
  /** 25. */
  gravity?: number;
  /** 40. */
  maxFallSpeed?: number;
  /** Horizontal, to start, stop or turn; 80. */
  acceleration?: number;
  /** Rise over run of the steepest walkable ground; 1.2. */
  maxSlope?: number;
  /** The highest step that is walked up or down; 0.3. Negative means none. */
  stepHeight?: number;
  /** Feet to crown while it crouches. With none it cannot. */
  crouchHeight?: number;
  /** The share of `speed` that is left while it crouches; 0.5. */
  crouchPace?: number;
  /** Makes a zero field mean zero. It is set in a config that comes from the server. */
  filled?: boolean;
}

/** The plugin "meshes" gives a level a `walker`, which takes a character's whole step. @internal */
export type MeshLevel = Level & {
  walker?: (config: CharacterConfig, state: CharacterState, input: CharacterInput, dt: number) => void;
};

type Gait = "walking" | "gliding" | "falling" | "lifting";

const maxLegs = 5;
const chordMargin = 0.05;
const contactReach = 0.001;
const wedgeReach = 0.01;
const climbSpeed = 8;
const maxTreads = 8;
const toeMargin = 0.9;
const clearance = 0.01;
const down = vec3(0, -1);

const { max, min } = Math;
const horizontal = (v: Vec3) => vec3(v.x, 0, v.z);
const finite = (x: number) => (Math.abs(x) <= 3.4028234663852886e38 ? x : 0);

function setting(config: CharacterConfig, name: Exclude<keyof CharacterConfig, "filled">, fallback: number): number {
  return config.filled ? (config[name] ?? fallback) : config[name] || fallback;
}

/** Sets `state.crouched` for a step, and returns the config of the body in that pose. @internal */
export function posed(
  config: CharacterConfig,
  level: Level,
  state: Pick<CharacterState, "position" | "crouched">,
  wants?: boolean,
): CharacterConfig {
  if (!wants && !state.crouched) return config;
  const radius = setting(config, "radius", 0.4);
  const height = max(setting(config, "height", 1.8), 2 * radius);
  const low = config.crouchHeight as number;
  const ball = { shape: capsule(radius - 5e-7, 0), position: add(state.position, vec3(0, radius)) };
  state.crouched = low > 0 && !!(wants || level.sweep(ball, add(state.position, vec3(0, height - radius))));
  if (!state.crouched) return config;
  return {
    ...config,
    height: min(low, height),
    speed: setting(config, "speed", 8) * setting(config, "crouchPace", 0.5),
  };
}

/** Advances `state` by `dt` seconds. It gets new vectors, so a shallow copy made earlier stays as it was. */
export function stepCharacter(
  config: CharacterConfig,
  level: Level,
  state: CharacterState,
  input: CharacterInput,
  dt: number,
): void {
  if (!(finite(dt) > 0)) return;
  config = posed(config, level, state, input.crouch);
  const { walker } = level as MeshLevel;
  if (walker) {
    walker(config, state, input, dt);
    return;
  }
  const speed = setting(config, "speed", 8);
  const mover = newMover(config, level, state.position);

  // The server sees inputs as 32-bit floats.
  const stick = vec3(finite(Math.fround(input.x)), 0, finite(Math.fround(input.z)));
  const wish = scale(stick, speed / max(length(stick), 1));
  const before = vec3(finite(state.velocity.x), 0, finite(state.velocity.z));
  const change = sub(wish, before);
  const most = setting(config, "acceleration", 80) * dt;
  const run = length(change) > most ? addScaled(before, change, most / length(change)) : wish;
  const stride = scale(run, dt);
  mover.leash = max(speed, length(run)) * dt;
  mover.lift = max(climbSpeed * dt, mover.leash);

  let rise = finite(state.velocity.y);
  const standing = () => rise <= 0 && mover.standing();
  let grounded = standing();
  if (grounded) rise = input.jump ? setting(config, "jumpSpeed", 9) : 0;
  grounded &&= !input.jump && mover.walk(stride);
  if (!grounded) {
    const loss = setting(config, "gravity", 25) * dt;
    const terminal = -setting(config, "maxFallSpeed", 40);
    const climb = max(rise - loss / 2, terminal) * dt;
    const start = mover.feet.y;
    rise = max(rise - loss, terminal);
    mover.slide(vec3(0, climb), "falling");
    if (rise > 0 && mover.feet.y - start < climb / 2) rise = 0;
    grounded = standing() && mover.walk(stride);
    if (!grounded) {
      mover.advance(stride, "gliding");
      grounded = standing();
    }
  }
  const { x, z } = mover.deflected ? scale(mover.deflected, 1 / dt) : run;
  state.position = mover.feet;
  state.velocity = vec3(x, grounded ? 0 : rise, z);
  state.airborne = !grounded;
}

/** A character part-way through a step. It starts by leaving whatever it is inside. */
function newMover(config: CharacterConfig, level: Level, position: Vec3) {
  const radius = setting(config, "radius", 0.4);
  const height = max(setting(config, "height", 1.8), 2 * radius);
  const maxSlope = setting(config, "maxSlope", 1.2);
  const body = capsule(radius, height);
  const at = (feet: Vec3, shape = body) => ({ shape, position: add(feet, vec3(0, height / 2)) });
  const walkable = (normal: Vec3) => normal.y > 0 && length(horizontal(normal)) <= normal.y * maxSlope;
  const stepHeight = min(setting(config, "stepHeight", 0.3), height);
  const within = (low: number, high: number) => high - low < stepHeight + contactReach;
  const origin = pushOut(position, escapeFrom);
  /** The height at which it last touched the ground. */
  let floor = 0;
  /** Whether a wall that it met may be a step. */
  let low = false;

  /** Moves feet out of what the capsule is in, if it finds room within some tries. */
  function escapeFrom(feet: Vec3, tries = 8): Vec3 | undefined {
    const out = level.penetration(at(feet));
    if (!out) return feet;
    return tries > 1 ? escapeFrom(add(feet, out), tries - 1) : undefined;
  }

  /** Whether a contact is with the edge of a step. */
  function onStair({ point, normal }: Hit): boolean {
    const out = normalize(horizontal(normal));
    const ground = (feet: Vec3 | undefined, depth: number) => {
      const hit = feet && sweep(feet, vec3(0, -depth));
      return hit && walkable(hit.normal) ? hit.point.y : Number.NaN;
    };
    if (!(stepHeight > 0 && normal.y > 0)) return false;
    const reach = (toeMargin * radius * maxSlope) / Math.sqrt(1 + maxSlope * maxSlope);
    const top = ground(escapeFrom(addScaled(point, out, reach)), radius);
    return (
      top > point.y - contactReach &&
      within(ground(addScaled(point, out, radius + clearance), stepHeight + radius), top)
    );
  }

  /** Goes down by up to some metres, and reports whether it ends on the ground. */
  function drop(by: number): boolean {
    mover.slide(vec3(0, -max(by, 0)), "falling");
    return mover.standing();
  }

  /** Takes a stride lifted off the ground. Returns whether it met a wall, or undefined unless it came down within a step. */
  function climb(stride: Vec3): boolean | undefined {
    const parts = min(Math.ceil((2 * length(stride)) / radius), maxTreads);
    let wall = false;
    for (let i = 0; i < parts; i++) {
      const from = floor;
      const lift = min(floor + stepHeight - mover.feet.y, mover.lift / parts + max(stepHeight - radius, 0));
      mover.slide(vec3(0, lift), "lifting");
      wall = mover.slide(scale(stride, 1 / parts), "walking") || wall;
      if (!(drop(lift + stepHeight) && within(from, floor))) return undefined;
    }
    return wall;
  }

  function record(start: Vec3, stride: Vec3, wall: boolean): void {
    const got = horizontal(sub(mover.feet, start));
    mover.deflected = wall ? scale(got, length(got) > length(stride) ? length(stride) / length(got) : 1) : undefined;
  }

  function sweep(feet: Vec3, by: Vec3, shape = body) {
    const collider = at(feet, shape);
    return level.sweep(collider, add(collider.position, by));
  }

  function leashed(leg: Vec3): Vec3 {
    const from = horizontal(sub(mover.feet, origin));
    const by = horizontal(leg);
    const a = dot(by, by);
    const b = dot(from, by);
    const c = dot(from, from) - mover.leash * mover.leash;
    if (a < 1e-24 || a + b + b + c <= 1e-12) return leg;
    return scale(leg, min(max((Math.sqrt(max(b * b - a * c, 0)) - b) / a, 0), 1));
  }

  function cutsCorner(end: Vec3) {
    const chord = sub(end, origin);
    const slim = max(radius - chordMargin, 0);
    return (
      length(sub(mover.feet, origin)) > 0 &&
      dot(chord, chord) > 4 * (radius * radius - slim * slim) &&
      sweep(origin, chord, { ...body, radius: slim })
    );
  }

  const mover = {
    feet: origin,
    /** How far from its origin the step may end, horizontally. */
    leash: 0,
    /** How far it may be raised to clear an edge. */
    lift: 0,
    /** What the last stride achieved, if a wall changed it. */
    deflected: undefined as Vec3 | undefined,

    /** Moves by `wish`, or as near to it as the level allows, and reports whether it met a wall. */
    slide(wish: Vec3, gait: Gait): boolean {
      const planes: Vec3[] = [];
      let wall = false;
      for (let i = 0; i < maxLegs; i++) {
        const leg = leashed(project(wish, planes));
        if (!(dot(leg, leg) > 1e-18)) break;
        const hit = sweep(mover.feet, leg);
        const end = addScaled(mover.feet, leg, hit ? hit.fraction : 1);
        if (cutsCorner(end)) break;
        mover.feet = end;
        if (!hit || gait === "lifting") break;
        const { normal } = hit;
        const ground = walkable(normal);
        if (gait === "falling" && (ground || onStair(hit))) break;
        wish = scale(wish, 1 - hit.fraction);
        if (gait !== "gliding") planes.push(normal);
        if (ground && gait === "walking") {
          wish.y = max(wish.y, -dot(horizontal(wish), normal) / normal.y);
          continue;
        }
        wall = true;
        low ||= normal.y > 0 || floor + stepHeight > mover.feet.y + radius;
        if (gait === "gliding" || (gait === "walking" && normal.y > 0)) planes.push(normalize(horizontal(normal)));
      }
      return wall;
    },

    advance(stride: Vec3, gait: Gait): void {
      record(mover.feet, stride, mover.slide(stride, gait));
    },

    /** Takes a stride along the ground, or takes it back and reports false if there is none where it ends. */
    walk(stride: Vec3): boolean {
      if (!dot(stride, stride)) return true;
      const start = mover.feet;
      const from = floor;
      low = false;
      mover.advance(stride, "walking");
      const stopped = mover.feet;
      if (low && stepHeight > 0) {
        mover.feet = start;
        const wall = climb(stride);
        if (wall !== undefined && mover.feet.y > stopped.y + 1e-6) {
          record(start, stride, wall);
          return true;
        }
        mover.feet = stopped;
      }
      const slope = length(stride) * maxSlope;
      if (drop(stopped.y - start.y + slope + contactReach)) return true;
      if (stepHeight > 0 && drop(stepHeight) && within(floor, from - max(slope - radius / 2, 0))) return true;
      mover.feet = start;
      return false;
    },

    /** Whether the feet are on walkable ground, on a step, or on steep surfaces that together hold the character up. */
    standing(): boolean {
      const first = sweep(mover.feet, scale(down, contactReach));
      if (!first) return false;
      floor = first.point.y;
      if (walkable(first.normal)) return true;
      const rest = addScaled(mover.feet, down, contactReach * first.fraction);
      const planes = [first.normal];
      while (planes.length < maxLegs) {
        const hit = sweep(rest, scale(project(down, planes), wedgeReach));
        if (!hit) break;
        planes.push(hit.normal);
        const support = sub(project(down, planes), down);
        if (support.y > 1e-9 && walkable(support)) {
          floor = min(floor, hit.point.y);
          return true;
        }
      }
      return onStair(first);
    },
  };
  return mover;
}

function pushOut(start: Vec3, escapeFrom: (feet: Vec3, tries?: number) => Vec3 | undefined): Vec3 {
  let feet = escapeFrom(start);
  for (let distance = 0.01; !feet && distance < 100; distance += distance) {
    for (const direction of [vec3(0, 1), vec3(1), vec3(-1), vec3(0, 0, 1), vec3(0, 0, -1)]) {
      feet ??= escapeFrom(addScaled(start, direction, distance), 1);
    }
  }
  return feet ?? start;
}

/** The motion nearest to `wish` that enters none of the planes, which are given by their normals. */
function project(wish: Vec3, planes: Vec3[]): Vec3 {
  let best = vec3();
  const attempt = (v: Vec3) => {
    if (dot(v, v) > dot(best, best) && !planes.some((normal) => dot(v, normal) < -1e-12)) best = v;
  };
  attempt(wish);
  planes.forEach((a, i) => {
    attempt(addScaled(wish, a, -dot(wish, a)));
    for (const b of planes.slice(0, i)) {
      const crease = cross(a, b);
      if (dot(crease, crease) > 1e-18) attempt(scale(crease, dot(wish, crease) / dot(crease, crease)));
    }
  });
  return best;
}
