import type { Cheats } from "./cheats.ts";
import {
  type Entity,
  PLATFORM_HEIGHT,
  REACH,
  type Room,
  type Schema,
  type Shot,
  type Vec3,
  Weapon,
  type WeaponState,
} from "./gen/paint.js";
import { groundUnder } from "./rules.ts";

/** Metres. A shot comes down a little past what is aimed at, so that it meets a painter who stands there. */
const OVERSHOOT = 0.5;

/** Aims the player's shots. The SDK's Weapon paces and predicts them, and lists everyone's. */
export class Gun {
  onShot = () => {};
  /** Where a shot would come down, or undefined while none can be fired. */
  target: Vec3 | undefined;
  readonly #room: Room;
  readonly #cheats: Cheats;
  readonly #weapon: Weapon<Schema>;
  #steps = 0;

  constructor(room: Room, cheats: Cheats) {
    this.#room = room;
    this.#cheats = cheats;
    this.#weapon = new Weapon(room, "fire");
  }

  get shots(): Shot[] {
    const { shots } = this.#weapon;
    // The server's word takes a round trip, and meanwhile one's own shot should not fly on through an opponent.
    for (const shot of shots) shot.ended ||= shot.owner === this.#room.me.id && this.#touchesOpponent(shot);
    return shots;
  }

  #touchesOpponent({ position, team }: Shot): boolean {
    return [...this.#room.entities.values()].some((entity) => {
      if (!entity.has("painter") || entity.team === team) return false;
      const { x, y, z } = entity.position;
      return Math.hypot(position.x - x, position.z - z) < 0.6 && Math.abs(position.y - y - 0.9) < 0.9;
    });
  }

  /** Runs on each step. `aim` is from the feet to the target, along the ground. */
  step(body: Entity, feet: Vec3, aim: Vec3, trigger: boolean): void {
    const state = body.get("fire");
    const { on } = this.#cheats;
    this.target = undefined;
    if (!state?.rounds) return;
    this.target = this.#landing(feet, aim);
    const direction = lob(state, feet, this.target);
    this.#steps++;
    if (on.has("aim")) {
      const forged = { x: direction.x * 3, y: direction.y * 3, z: direction.z * 3 };
      if (this.#steps % 12 === 0) body.send("fire", { direction: forged, shot: 0 });
    } else if ((trigger || on.has("rapid")) && this.#weapon.fire(body, direction)) this.onShot();
    else if (on.has("rapid") && this.#steps % 2 === 0) body.send("fire", { direction, shot: 0 });
  }

  #landing(feet: Vec3, aim: Vec3): Vec3 {
    const yaw = Math.atan2(aim.x, aim.z);
    const distance = Math.min(Math.hypot(aim.x, aim.z) + OVERSHOOT, REACH);
    const above = { x: feet.x + Math.sin(yaw) * distance, y: PLATFORM_HEIGHT, z: feet.z + Math.cos(yaw) * distance };
    return { ...above, y: groundUnder(this.#room, above) };
  }
}

/** The direction, of length 1, in which a shot from the feet's muzzle comes down at a point. */
function lob({ muzzle, speed, gravity }: WeaponState, feet: Vec3, at: Vec3): Vec3 {
  const [x, rise, z] = [at.x - feet.x, at.y - feet.y - muzzle, at.z - feet.z];
  const seconds = Math.hypot(x, rise, z) / speed;
  const y = rise + (gravity * seconds * seconds) / 2;
  const length = Math.hypot(x, y, z);
  return { x: x / length, y: y / length, z: z / length };
}
