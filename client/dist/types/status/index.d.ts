import type { JoinOptions } from "../options.js";
import type { Room } from "../room.js";
import type { Schema } from "../schema.js";
import { type StatusOptions, type Watched } from "./overlay.js";
export type { StatusOptions } from "./overlay.js";
export { english, explain, type Words } from "./words.js";
/** The SDK's own `join`, passed with no type argument, is inferred to give a room that allows no name at all. */
type Joined<R> = R extends Room<infer S> ? (Schema extends S ? Room : R) : R;
/**
 * Calls `join` with the options, and from then on tells the player in plain words how the join and the link are
 * doing, and why the room ended. It also reloads the page after a deploy.
 *
 * A join that fails is shown and logged, and the player may try again, so the promise resolves once they are in.
 * It rejects only for `options.signal`, which also takes the overlay away, and for a bug in the page.
 */
export declare function withStatus<R extends Watched>(join: (options: JoinOptions) => Promise<R>, options?: JoinOptions, status?: StatusOptions): Promise<Joined<R>>;
