import type { JoinOptions } from "../options.js";
import type { Room } from "../room.js";
import type { Schema } from "../schema.js";
import type { ControlsOptions, Replay } from "./types.js";
export type { ControlsOptions, Replay, ReplayPlayer } from "./types.js";
/** The SDK's own `join`, passed with no type argument, is inferred to give a room that allows no name at all. */
type Joined<R> = R extends Room<infer S> ? (Schema extends S ? Room : R) : R;
/**
 * Opens the replay whose id the game's `Room.OpenReplay` returned, playing from its start as a spectator. The room is
 * drawn as one that was joined is, and takes no calls or writes. Of the options, those that choose a room do not apply.
 */
export declare function watch<R>(join: (options: JoinOptions) => Promise<R>, id: string, options?: JoinOptions): Promise<Joined<R> & {
    readonly replay: Replay;
}>;
/** Shows a bar with which to pause, seek, and choose the speed and the point of view. It returns a function that removes it. */
export declare function showControls(replay: Replay, options?: ControlsOptions): () => void;
