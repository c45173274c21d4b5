// Stands a two-dimensional world upright in metres. It mirrors Go's internal/upright, where the reasons are given.
import { type Vec3, vec3 } from "../math.ts";
import type { Flat } from "../protocol.ts";

/** Converts between a world's own coordinates and upright ones. @internal */
export class Frame {
  /** In the world's units, and a power of two. */
  readonly metre: number = 1;
  /** The sign of y, or 0 from above. */
  readonly up: number;

  constructor({ unit, yDown, side }: Flat) {
    while (this.metre * 1.5 < unit && this.metre < 1e9) this.metre *= 2;
    while (this.metre * 0.75 >= unit && this.metre > 1e-9) this.metre /= 2;
    this.up = side ? (yDown ? -1 : 1) : 0;
  }

  inward({ x, y }: Vec3): Vec3 {
    const { metre, up } = this;
    return up ? vec3(x / metre, (y * up) / metre) : vec3(x / metre, 0, y / metre);
  }

  outward({ x, y, z }: Vec3): Vec3 {
    const { metre, up } = this;
    return vec3(x * metre, up < 0 ? 0 - y * metre : (up ? y : z) * metre);
  }
}
