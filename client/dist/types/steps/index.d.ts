import type { Level } from "../collision/level.js";
/**
 * A step that was written in Go. It changes `state` in place, and leaves alone what Go's type does not have.
 * It returns false, and changes nothing, until the module is in, or if the step panics.
 */
export type GoStep<State, Input> = (level: Level, state: State, input: Input, dt: number) => boolean;
/** The step of a set. It is only for `room.predict`, since the module itself runs it. */
export type SetStep<State, Input> = (level: Level, state: State, input: Input, dt: number) => never;
