import type { Vec3 } from "./math.js";
/** Something that the step of a set wants shown or heard, such as a bounce. */
export interface Effect {
    name: string;
    /** The ids of the entities that it concerns. Either may be 0. */
    a: number;
    b: number;
    position: Vec3;
    /** The game's own measure, such as the speed of an impact. */
    strength: number;
}
