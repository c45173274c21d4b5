import type { Vec3 } from "../gen/horde.js";

/** Works out facing and footsteps from where something is drawn, so that neither costs any bytes. */
export class Gait {
  yaw = 0;
  /** Radians through the walk cycle. */
  stride = 7 * Math.random();
  /** Metres a second. */
  speed = 0;
  #x: number;
  #z: number;

  constructor(at: Readonly<Vec3>) {
    this.#x = at.x;
    this.#z = at.z;
  }

  advance(to: Readonly<Vec3>, dt: number, radiansPerMetre: number) {
    const x = to.x - this.#x;
    const z = to.z - this.#z;
    const moved = Math.sqrt(x * x + z * z);
    this.#x = to.x;
    this.#z = to.z;
    this.speed = dt > 0 ? moved / dt : 0;
    this.stride += moved * radiansPerMetre;
    const turn = Math.atan2(x, z) - this.yaw;
    this.yaw += (turn - 2 * Math.PI * Math.round(turn / (2 * Math.PI))) * Math.min(2.5 * moved, 1);
  }
}
