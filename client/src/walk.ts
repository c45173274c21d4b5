// Mirrors the step of Go's scripts.Walk. Change both, or the recorded walk fails.
import { type CharacterConfig, type CharacterInput, type CharacterState, stepCharacter } from "./character.ts";
import type { Level } from "./collision/level.ts";
import type { Quat } from "./math.ts";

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
export function walk(level: Level, state: WalkState, input: WalkInput, dt: number): void {
  stepCharacter(state.config, level, state, input, dt);
  const { faceX: x, faceZ: z, pitch = 0 } = input;
  const w = z + Math.sqrt(x * x + z * z);
  const size = Math.sqrt(x * x + w * w);
  if (size || z < 0) state.rotation = { x: 0, y: size ? x / size : 1, z: 0, w: size && w / size };
  if (pitch || x || z) state.pitch = Math.max(-201 / 128, Math.min(pitch, 201 / 128));
}
