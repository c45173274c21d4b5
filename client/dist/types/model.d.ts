import type { Level } from "./collision/level.js";
/** Advances `state` by `dt` seconds, exactly as the server's step does. It must change nothing else. */
export type Step<State, Input> = (level: Level, state: State, input: Input, dt: number) => void;
