import type { Quat, Vec3 } from "./math.js";
/** Where something is, which way it faces and how big it is. */
export interface Transform {
    position: Vec3;
    rotation: Quat;
    scale: Vec3;
}
export declare function identity(): Transform;
/** One axis of a scale. A mirror image is not reached by shrinking to nothing, so a change of sign snaps. */
export declare const scaleBetween: (a: number, b: number, blend: number) => number;
