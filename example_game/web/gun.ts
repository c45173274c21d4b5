import { type Shot, type Vec3, Weapon } from "/umpire/umpire.js";
import type { Cheats } from "./cheats.ts";
import { type Entity, groundUnder, type Paint, type Room, type WeaponState } from "./schema.ts";

/** Metres. A shot comes down a little past what is aimed at, so that it meets a painter who stands there. */
const OVERSHOOT = 0.8;
const REACH = 10;
const PLATFORM_HEIGHT = 1;

/** Aims the player's shots. The SDK's Weapon paces and predicts them, and lists everyone's. */
export class Gun {
  onShot = () => {};
  readonly #room: Room;
  readonly #cheats: Cheats;
  readonly #weapon: Weapon<Paint>;
  #steps = 0;

  constructor(room: Room, cheats: Cheats) {
    this.#room = room;
    this.#cheats = cheats;
    this.#weapon = new Weapon(room, "fire");
  }

  get shots(): Shot[] {
    return this.#weapon.shots;
  }

  /** Runs on each step. `aim` is from the feet to the target, along the ground. */
  step(body: Entity, feet: Vec3, aim: Vec3, trigger: boolean): void {
    const state = body.get("fire");
    const { on } = this.#cheats;
    if (!state?.rounds) return;
    const direction = this.#lob(state, feet, aim);
    this.#steps++;
    if (on.has("aim")) {
      const forged = { x: direction.x * 3, y: direction.y * 3, z: direction.z * 3 };
      if (this.#steps % 12 === 0) body.send("fire", { direction: forged, shot: 0 });
    } else if ((trigger || on.has("rapid")) && this.#weapon.fire(body, direction)) this.onShot();
    else if (on.has("rapid") && this.#steps % 2 === 0) body.send("fire", { direction, shot: 0 });
  }

  /** The direction, of length 1, in which a shot comes down at the target. */
  #lob({ muzzle, speed, gravity }: WeaponState, feet: Vec3, aim: Vec3): Vec3 {
    const yaw = Math.atan2(aim.x, aim.z);
    const distance = Math.min(Math.hypot(aim.x, aim.z) + OVERSHOOT, REACH);
    const [x, z] = [Math.sin(yaw) * distance, Math.cos(yaw) * distance];
    const ground = groundUnder(this.#room, { x: feet.x + x, y: PLATFORM_HEIGHT, z: feet.z + z });
    const drop = feet.y + muzzle - ground;
    const y = (gravity * (Math.hypot(distance, drop) / speed) ** 2) / 2 - drop;
    const length = Math.hypot(distance, y);
    return { x: x / length, y: y / length, z: z / length };
  }
}
