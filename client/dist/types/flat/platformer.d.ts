import { type CharacterConfig, Level } from "../index.js";
import { type FlatState } from "./mover.js";
/** What a platformer remembers about jumping. */
export interface Jump {
    coyote: number;
    buffer: number;
    lift: number;
    held: boolean;
    dropping: boolean;
}
/** All that a platformer carries from one step to the next. A `Control` will do, and is given the rest. */
export interface PlatformerState extends FlatState {
    airborne?: boolean;
    jump?: Jump;
    crouched?: boolean;
    /** The id of the one-way floor that it stands on. */
    floor?: number;
}
/** What the player wants during one step. */
export interface PlatformerInput {
    /** From -1 to 1. */
    x: number;
    /** The button is down: a press jumps, and letting go early cuts the jump short. */
    jump: boolean;
    /** Fall through the one-way floor underfoot, if it allows that. */
    drop?: boolean;
    /** The button is down. It needs a `crouchHeight`. */
    crouch?: boolean;
}
/**
 * Advances a capsule by `dt` seconds through a level that is seen from the side. It runs, follows slopes and steps, and
 * jumps up through one-way floors. The config is in the room's units. The state gets new vectors, and a new `jump`.
 */
export declare function stepPlatformer(given: CharacterConfig, level: Level, state: PlatformerState, input: PlatformerInput, dt: number): void;
