// Controllers and angles for two-dimensional games, as "umpire-client/flat". It mirrors Go's package flat.
import type { CharacterConfig, Level, Quat, Shape } from "../index.ts";
import { type FlatState, stepTopDown, type TopDownInput } from "./mover.ts";
import { type Jump, type PlatformerInput, stepPlatformer } from "./platformer.ts";

export { type FlatState, stepTopDown, type TopDownInput } from "./mover.ts";
export { type Jump, type PlatformerInput, type PlatformerState, stepPlatformer } from "./platformer.ts";

/** A rectangle, centred on its position. A circle is a `sphere`. */
export const rect = (width: number, height: number): Shape => ({
  half: { x: width / 2, y: height / 2, z: Math.min(16 * (width + height), 1e9) / 2 },
  radius: 0,
});

/** The rotation by an angle in radians, which turns +x toward +y. With y down, that is clockwise. */
export const turn = (angle: number): Quat => ({ x: 0, y: 0, z: Math.sin(angle / 2), w: Math.cos(angle / 2) });

/** Undoes `turn`. It is from -π to π. */
export const angleOf = ({ z, w }: Quat): number => Math.atan2(2 * z * w, w * w - z * z);

/** With `faceY`, the direction to turn the entity's +x toward. Zero leaves it. */
interface Facing {
  faceX: number;
  faceY: number;
}

function face(state: { rotation: Quat }, { faceX: x, faceY: y }: Facing): void {
  const w = x + Math.sqrt(x * x + y * y);
  const size = Math.sqrt(y * y + w * w);
  if (size || x < 0) state.rotation = { x: 0, y: 0, z: size ? y / size : 1, w: size && w / size };
}

/** The state of an entity with the server's `scripts.TopDown`. */
export interface MoveState extends FlatState {
  rotation: Quat;
  config: CharacterConfig;
}

/** The step of the input "move", for `room.predict`. */
export function move(level: Level, state: MoveState, input: TopDownInput & Facing, dt: number): void {
  stepTopDown(state.config, level, state, input, dt);
  face(state, input);
}

/** The state of an entity with the server's `scripts.Platformer`. */
export interface RunState extends MoveState {
  airborne: boolean;
  jump: Jump;
  crouched?: boolean;
}

/** The step of the input "run", for `room.predict`. */
export function run(level: Level, state: RunState, input: PlatformerInput & Facing, dt: number): void {
  const moved = { ...state, floor: 0 };
  stepPlatformer(state.config, level, moved, input, dt);
  const { floor: _, ...shared } = moved; // the server's ids are not this level's
  Object.assign(state, shared);
  face(state, input);
}
