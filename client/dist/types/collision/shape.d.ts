import { type Quat, type Vec3 } from "../math.js";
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
export declare const Layers: {
    readonly walkers: 1;
    readonly shots: 2;
    readonly sight: 4;
    readonly own: 8;
};
export declare const sphere: (radius: number) => Shape;
/** An upright capsule whose height includes both caps. */
export declare const capsule: (radius: number, height: number) => Shape;
export declare const box: (size: Vec3) => Shape;
