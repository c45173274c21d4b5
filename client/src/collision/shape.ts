import { type Quat, scale, type Vec3, vec3 } from "../math.ts";

/** A box with rounded edges, centred on its position: every point within `radius` of a core box. */
export interface Shape {
  /** Half the core's size along each axis. */
  half: Vec3;
  radius: number;
}

/** A shape with a place. One with a negative size, or a number that is not finite or is over 1e9, touches nothing. */
export interface Collider {
  shape: Shape;
  /** Of the centre. */
  position: Vec3;
  rotation?: Quat;
  /** Makes it a floor that a platformer jumps up through: 1 if it may drop through too, and 2 if not. Queries ignore it. */
  oneWay?: number | undefined;
  /** The `Layers` whose queries meet it. None means all. */
  blocks?: number | undefined;
}

/** The kinds of thing that a collider can stop, to join with `|`. The game's own are `own` to `own << 4`. */
export const Layers = { walkers: 1, shots: 2, sight: 4, own: 8 } as const;

export const sphere = (radius: number): Shape => ({ half: vec3(), radius });

/** An upright capsule whose height includes both caps. */
export const capsule = (radius: number, height: number): Shape => ({
  half: vec3(0, Math.max(height / 2 - radius, 0)),
  radius,
});

export const box = (size: Vec3): Shape => ({ half: scale(size, 0.5), radius: 0 });
