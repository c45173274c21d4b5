import { type Level } from "./collision/index.js";
import { type Vec3 } from "./math.js";
/** All that a character carries from one step to the next. */
export interface CharacterState {
    /** Of the feet. */
    position: Vec3;
    velocity: Vec3;
    airborne: boolean;
    /** It lasts while there is no room to stand, so keep it from one step to the next. */
    crouched?: boolean;
}
/** What the player wants during one step. */
export interface CharacterInput {
    /** With `z`, the direction to move in. Longer than 1 counts as 1. */
    x: number;
    z: number;
    jump: boolean;
    /** The button is down. It needs a `crouchHeight`. */
    crouch?: boolean;
}
/** A character's size and abilities, in metres and seconds. A missing field means its default, and so does a zero one unless it is `filled`. */
export interface CharacterConfig {
    /** 0.4. */
    radius?: number;
    /** Feet to crown; 1.8. */
    height?: number;
    /** Horizontal; 8. */
    speed?: number;
    /** 9. */
    jumpSpeed?: number;
    /** 25. */
    gravity?: number;
    /** 40. */
    maxFallSpeed?: number;
    /** Horizontal, to start, stop or turn; 80. */
    acceleration?: number;
    /** Rise over run of the steepest walkable ground; 1.2. */
    maxSlope?: number;
    /** The highest step that is walked up or down; 0.3. Negative means none. */
    stepHeight?: number;
    /** Feet to crown while it crouches. With none it cannot. */
    crouchHeight?: number;
    /** The share of `speed` that is left while it crouches; 0.5. */
    crouchPace?: number;
    /** Makes a zero field mean zero. It is set in a config that comes from the server. */
    filled?: boolean;
}
/** Advances `state` by `dt` seconds. It gets new vectors, so a shallow copy made earlier stays as it was. */
export declare function stepCharacter(config: CharacterConfig, level: Level, state: CharacterState, input: CharacterInput, dt: number): void;
