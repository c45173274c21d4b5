// Meshes are written in Go only, so a level that has one answers through the module. internal/stephost/meshes.go is
// the other end.
import type { CharacterConfig, MeshLevel } from "../character.ts";
import type { Hit } from "../collision/level.ts";
import type { Collider } from "../collision/shape.ts";
import { normalize, sub, type Vec3 } from "../math.ts";
import { Reader } from "../reader.ts";
import { Writer } from "../writer.ts";
import { type Instance, OP_QUERY } from "./instance.ts";

const RAY = 0;
const SWEEP = 1;
const OVERLAP = 2;
const PENETRATION = 3;
const WALK = 4;

const NO_TURN = { x: 0, y: 0, z: 0, w: 1 };

/** Crouching is settled before the module is asked. */
type Setting = Exclude<keyof CharacterConfig, "filled" | "crouchHeight" | "crouchPace">;

/** Every setting, in the order of Go's fields. */
const settingsOf = (c: CharacterConfig): Record<Setting, number | undefined> => ({
  radius: c.radius,
  height: c.height,
  speed: c.speed,
  jumpSpeed: c.jumpSpeed,
  gravity: c.gravity,
  maxFallSpeed: c.maxFallSpeed,
  acceleration: c.acceleration,
  maxSlope: c.maxSlope,
  stepHeight: c.stepHeight,
});

const writeCollider = (w: Writer, { shape, position, rotation = NO_TURN }: Collider) =>
  w.vec(shape.half, 8).float(shape.radius, 8).vec(position, 8).quat(rotation, 8);

/**
 * Has the module's function of a number answer a level's queries and run its controller. While the module is down after
 * a crash, every cast is stopped where it starts and no character moves, so that nothing passes through a mesh.
 */
export function answerThrough(level: MeshLevel, fn: number, running: () => Instance | undefined): void {
  const request = new Writer();

  function ask(query: number, fill: (w: Writer) => void): Reader | undefined {
    const instance = running();
    if (!instance) return undefined;
    request.length = 0; // A bad argument may have thrown halfway through the last.
    fill(request.uint(OP_QUERY).uint(fn).uint(instance.mirror(level)).uint(query));
    const reply = instance.borrow(request);
    return reply && new Reader(reply);
  }

  function hitOf(r: Reader | undefined, from: Vec3, to: Vec3): Hit | undefined {
    if (!r) return { id: 0, fraction: 0, point: { ...from }, normal: normalize(sub(from, to)) };
    if (!r.more) return undefined;
    return { id: r.uint(), fraction: r.float(8), point: r.vec(8), normal: r.vec(8), triangle: r.uint() };
  }

  level.ray = (from, to, layers = 1) => {
    const r = ask(RAY, (w) => w.uint(layers).vec(from, 8).vec(to, 8));
    return hitOf(r, from, to);
  };
  level.sweep = (collider, to, layers = 1) => {
    const r = ask(SWEEP, (w) => writeCollider(w.uint(layers), collider).vec(to, 8));
    return hitOf(r, collider.position, to);
  };
  level.overlap = (collider, layers = 1) => {
    const r = ask(OVERLAP, (w) => writeCollider(w.uint(layers), collider));
    const found: number[] = [];
    while (r?.more) found.push(r.uint());
    return found.sort((a, b) => a - b);
  };
  level.penetration = (collider, layers = 1) => {
    const r = ask(PENETRATION, (w) => writeCollider(w.uint(layers), collider));
    return r?.more ? r.vec(8) : undefined;
  };
  level.walker = (config, state, input, dt) => {
    const r = ask(WALK, (w) => {
      for (const setting of Object.values(settingsOf(config))) {
        w.float((config.filled ? setting : setting || undefined) ?? Number.NaN, 8);
      }
      w.vec(state.position, 8).vec(state.velocity, 8);
      w.float(input.x, 8).float(input.z, 8).float(dt, 8);
      w.byte(input.jump ? 1 : 0);
    });
    if (!r) return;
    state.position = r.vec(8);
    state.velocity = r.vec(8);
    state.airborne = !!r.byte();
  };
  // Indexing a large mesh takes a while, which is better spent before the room opens than in its first frame.
  running()?.mirror(level);
}
