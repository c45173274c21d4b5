import type { JoinOptions } from "../options.js";
import type { Room } from "../room.js";
import type { Schema } from "../schema.js";
/** The SDK's own `join`, passed with no type argument, is inferred to give a room that allows no name at all. */
type Joined<R> = R extends Room<infer S> ? (Schema extends S ? Room : R) : R;
/** A room of any of the types. Checking its `type` narrows it to that one. */
export type Followed<T> = {
    [K in keyof T & string]: T[K] extends (...args: never[]) => Promise<infer R> ? Joined<R> & {
        readonly type: K;
    } : never;
}[keyof T & string];
/**
 * Returns a `join` that follows the server's moves. `types` has a `join` for each room type, by name, and the first
 * is where a player starts. `enter` gets each room that they are in: the first, and each later one once the one
 * before has closed. A page that is refreshed starts in the room that it had got to.
 */
export declare function follow<T extends Record<string, (options: JoinOptions) => Promise<unknown>>>(types: T, enter: (room: Followed<T>) => void): (options?: JoinOptions) => Promise<Followed<T>>;
export {};
