import type { Level } from "./collision/level.ts";
import type { Quat, Vec3 } from "./math.ts";

/** Advances `state` by `dt` seconds, exactly as the server's step does. It must change nothing else. */
export type Step<State, Input> = (level: Level, state: State, input: Input, dt: number) => void;

/** The fields of a state that the SDK understands. @internal */
export interface Body {
  position: Vec3;
  rotation?: Quat;
  airborne?: boolean;
}

/** How a game plays one of the schema's inputs. @internal */
export interface Model {
  /** One that is compiled from Go is unloaded while its module is not running. */
  step: Step<Body, unknown> & { unloaded?: boolean };
  choose(entity: number, state: Body): unknown;
}
