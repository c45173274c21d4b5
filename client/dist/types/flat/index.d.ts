import type { CharacterConfig, Level, Quat, Shape } from "../index.js";
import { type FlatState, type TopDownInput } from "./mover.js";
import { type Jump, type PlatformerInput } from "./platformer.js";
export { type FlatState, stepTopDown, type TopDownInput } from "./mover.js";
export { type Jump, type PlatformerInput, type PlatformerState, stepPlatformer } from "./platformer.js";
/** A rectangle, centred on its position. A circle is a `sphere`. */
export declare const rect: (width: number, height: number) => Shape;
/** The rotation by an angle in radians, which turns +x toward +y. With y down, that is clockwise. */
export declare const turn: (angle: number) => Quat;
/** Undoes `turn`. It is from -π to π. */
export declare const angleOf: ({ z, w }: Quat) => number;
/** With `faceY`, the direction to turn the entity's +x toward. Zero leaves it. */
interface Facing {
    faceX: number;
    faceY: number;
}
/** The state of an entity with the server's `scripts.TopDown`. */
export interface MoveState extends FlatState {
    rotation: Quat;
    config: CharacterConfig;
}
/** The step of the input "move", for `room.predict`. */
export declare function move(level: Level, state: MoveState, input: TopDownInput & Facing, dt: number): void;
/** The state of an entity with the server's `scripts.Platformer`. */
export interface RunState extends MoveState {
    airborne: boolean;
    jump: Jump;
    crouched?: boolean;
}
/** The step of the input "run", for `room.predict`. */
export declare function run(level: Level, state: RunState, input: PlatformerInput & Facing, dt: number): void;
