// Mirrors Go's flat/platformer.go operation for operation, where the reasons are given.
import { posed } from "../character.ts";
import { type Body, newBody } from "../collision/body.ts";
import { separate } from "../collision/separation.ts";
import { type CharacterConfig, type Collider, capsule, Level } from "../index.ts";
import { add, sub, vec3 } from "../math.ts";
import { type FlatState, finite, type Solid, Upright } from "./mover.ts";

/** What a platformer remembers about jumping. */
export interface Jump {
  coyote: number;
  buffer: number;
  lift: number;
  held: boolean;
  dropping: boolean;
}

/** All that a platformer carries from one step to the next. A `Control` will do, and is given the rest. */
export interface PlatformerState extends FlatState {
  airborne?: boolean;
  jump?: Jump;
  crouched?: boolean;
  /** The id of the one-way floor that it stands on. */
  floor?: number;
}

/** What the player wants during one step. */
export interface PlatformerInput {
  /** From -1 to 1. */
  x: number;
  /** The button is down: a press jumps, and letting go early cuts the jump short. */
  jump: boolean;
  /** Fall through the one-way floor underfoot, if it allows that. */
  drop?: boolean;
  /** The button is down. It needs a `crouchHeight`. */
  crouch?: boolean;
}

const DROP_THROUGH = 1;
const CATCH = 0.15;
const FACING = 0.1;
const COYOTE = 0.1;
const JUMP_BUFFER = 0.1;
const JUMP_CUT = 0.6;
const RIDE_REACH = 2;
const CONTACT = 1e-6;
const UNDERFOOT = 0.002;

const { max, min } = Math;
const raised = (collider: Collider, by: number) => ({ ...collider, position: add(collider.position, vec3(0, by)) });

function between(a: Body | undefined, { body: b }: Solid) {
  return a && b ? separate(a, b, sub(a.centre, b.centre)) : { gap: Infinity, normal: vec3() };
}

function standsOn(body: Body | undefined, floor: Solid): boolean {
  const { gap, normal } = between(body, floor);
  return Math.abs(gap) < UNDERFOOT && normal.y > 0;
}

/** How far a capsule must rise to stand on a floor, if that is less than `reach` and the floor is walkable there. */
function sunk(body: Collider, floor: Solid, reach: number, maxSlope: number): number | undefined {
  const level = new Level();
  level.bodies.set(1, floor.body);
  const hit = level.sweep(raised(body, reach), body.position);
  const stands = hit && hit.fraction > 0 && hit.normal.y > 0 && Math.abs(hit.normal.x) <= hit.normal.y * maxSlope;
  return stands ? reach * (1 - hit.fraction) : undefined;
}

/**
 * Advances a capsule by `dt` seconds through a level that is seen from the side. It runs, follows slopes and steps, and
 * jumps up through one-way floors. The config is in the room's units. The state gets new vectors, and a new `jump`.
 */
export function stepPlatformer(
  given: CharacterConfig,
  level: Level,
  state: PlatformerState,
  input: PlatformerInput,
  dt: number,
): void {
  if (!(finite(dt) > 0)) return;
  const mover = new Upright(given, level, true, state);
  const { config, body, patch } = mover;
  const jump = { coyote: 0, buffer: 0, lift: 0, held: false, dropping: false, ...state.jump };
  const own = () =>
    raised({ shape: capsule(config.radius, config.height), position: body.position }, config.height / 2);

  let placed = newBody(own());
  const last = mover.solid(state.floor ?? 0);
  const riding = last && !standsOn(placed, last) ? state.floor : 0;
  const floors = new Map<number, Solid>();
  mover.eachNear(dt, riding ? RIDE_REACH : 0, (id, solid) => {
    if (solid.collider.oneWay) floors.set(id, solid);
    else mover.keep(solid.body);
  });
  if (input.crouch || state.crouched) {
    const pose = { position: body.position, crouched: !!state.crouched };
    Object.assign(config, posed(config, patch, pose, input.crouch));
    config.height = max(config.height, 2 * config.radius);
    state.crouched = pose.crouched;
    placed = newBody(own());
  }
  const asked = input.drop && !state.airborne;
  if (asked || jump.dropping) {
    const reach = asked ? UNDERFOOT : -CONTACT;
    jump.dropping = false;
    for (const [id, floor] of floors) {
      const drops = floor.collider.oneWay === DROP_THROUGH && between(placed, floor).gap < reach;
      if (drops) jump.dropping = floors.delete(id);
    }
  }

  const lift = (carrier?: number) => {
    for (const [id, floor] of floors) {
      if (id !== carrier && between(placed, floor).gap >= 0) continue;
      const rise = sunk(own(), floor, id === carrier ? RIDE_REACH : CATCH, config.maxSlope) ?? 0;
      if (rise > CONTACT && !patch.sweep(own(), raised(own(), rise).position)) {
        body.position.y += rise;
        placed = newBody(own());
      }
    }
  };
  const rising = body.velocity.y > 0;
  if (!rising) lift(riding);
  for (const floor of floors.values()) {
    const { gap, normal } = between(placed, floor);
    if (gap >= -CONTACT && normal.y > FACING) mover.keep(floor.body);
    else if (rising && gap < 0) {
      const rise = sunk(own(), floor, CATCH, config.maxSlope);
      if (rise !== undefined) mover.keep(newBody(raised(floor.collider, -rise)));
    }
  }

  if (input.jump && !jump.held) jump.buffer = JUMP_BUFFER;
  if (rising) jump.coyote = 0;
  if (jump.buffer > 0 && jump.coyote > 0) {
    body.velocity.y = jump.lift = config.jumpSpeed;
    jump.buffer = jump.coyote = 0;
  } else if (!input.jump && jump.lift > 0) {
    body.velocity.y -= max(min(jump.lift, body.velocity.y), 0) * JUMP_CUT;
    jump.lift = 0;
  }
  jump.buffer = max(jump.buffer - dt, 0);
  jump.held = !!input.jump;

  mover.step(input.x, 0, dt);
  placed = body.airborne ? undefined : newBody(own());
  if (rising && placed) lift();
  mover.finish(state);
  jump.lift = max(min(jump.lift - config.gravity * dt, body.velocity.y), 0);
  jump.coyote = body.airborne ? max(jump.coyote - dt, 0) : COYOTE;
  if (body.airborne && jump.dropping) jump.coyote = 0;
  state.jump = jump;
  state.airborne = body.airborne;
  state.floor = [...floors].find(([, floor]) => standsOn(placed, floor))?.[0] ?? 0;
}
