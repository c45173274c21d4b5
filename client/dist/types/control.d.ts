import { type Transform } from "./interpolation.js";
import { type Quat, type Vec3 } from "./math.js";
/** This client's own state of an entity that it moves. Change it in `onStep`. */
export interface Control extends Transform {
    /** The game's to use, and never sent. A reset sets it and the server's impulses add to it. */
    velocity: Vec3;
    /** The movement mode to claim, of up to 32 bytes. A reset empties it. */
    mode: string;
    /** Seconds over which a correction of position is applied; 0 applies it at once. The default is 0.1. */
    ease: number;
}
/** What the server changed about an entity that this client moves. */
export interface Correction {
    /** To add to the position. */
    offset?: Vec3;
    rotation?: Quat;
    scale?: Vec3;
    /** To add to the velocity. */
    impulse?: Vec3;
    /** The entity was put somewhere, as by a teleport, rather than nudged. */
    reset?: boolean;
}
