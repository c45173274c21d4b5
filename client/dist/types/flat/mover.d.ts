import { type CharacterConfig, Level } from "../index.js";
import { type Vec3 } from "../math.js";
/** All that a body carries from one step to the next. A `Control` will do, and is given the rest. */
export interface FlatState {
    /** Of the centre from above, and of the feet from the side. */
    position: Vec3;
    velocity: Vec3;
}
export declare const finite: (x: number) => number;
/** The direction to move in. Longer than 1 counts as 1. */
export interface TopDownInput {
    x: number;
    y: number;
}
/**
 * Advances a circle by `dt` seconds through a level that is seen from above. It slides along walls. Of the config,
 * which is in the room's units, it uses `radius`, `speed` and `acceleration`. The state gets new vectors.
 */
export declare function stepTopDown(config: CharacterConfig, level: Level, state: FlatState, input: TopDownInput, dt: number): void;
