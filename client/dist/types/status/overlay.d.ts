import type { Room } from "../room.js";
import { type Words } from "./words.js";
/** What the overlay uses of a room, whatever its schema. */
export type Watched = Pick<Room, "id" | "type" | "invite" | "url" | "status" | "error" | "stalled" | "onStatus" | "onStall" | "onNotice">;
/** How the overlay differs from the usual one. */
export interface StatusOptions {
    /** Words in place of the English ones. An empty one hides that state or button. */
    words?: Words | undefined;
    /** An element to lay warnings out in. By default they float at the top of the window. */
    parent?: Element | undefined;
    /** Starts the game afresh after a room has ended, by calling `withStatus` again. The default reloads the page. */
    again?: (() => void) | undefined;
}
