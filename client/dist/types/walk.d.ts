import { type CharacterConfig, type CharacterInput, type CharacterState } from "./character.js";
import type { Level } from "./collision/level.js";
import type { Quat } from "./math.js";
/** What a character's owner wants during one step. */
export interface WalkInput extends CharacterInput {
    /** With `faceZ`, the direction to turn the entity's +Z toward. Zero leaves it. */
    faceX: number;
    faceZ: number;
    /** How far above level the player aims, in radians. With no direction to face, zero leaves it. */
    pitch?: number;
}
/** The state of an entity with the server's `scripts.Character`. */
export interface WalkState extends CharacterState {
    rotation: Quat;
    config: CharacterConfig;
    pitch?: number;
}
/** The step of the input "walk", for `room.predict`. */
export declare function walk(level: Level, state: WalkState, input: WalkInput, dt: number): void;
