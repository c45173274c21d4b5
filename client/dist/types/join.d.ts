import type { JoinOptions } from "./options.js";
import { Room } from "./room.js";
import type { AnySchema, Schema } from "./schema.js";
/**
 * Joins a room, and resolves once its state is in. The address is where the server is
 * mounted: relative, http(s) or ws(s), and by default `/umpire` on the page's origin, under its path prefix if it has one.
 * A page's address means the server beside it, and a link's `invite` is kept.
 */
export declare function join<S extends Schema = AnySchema>(options?: JoinOptions): Promise<Room<S>>;
export declare function join<S extends Schema = AnySchema>(url: string | URL | undefined, options?: JoinOptions): Promise<Room<S>>;
/** A public room, as a listing shows it. */
export interface RoomInfo {
    id: string;
    type: string;
    players: number;
    maxPlayers: number;
    spectators: number;
    locked: boolean;
    metadata: Record<string, string>;
}
/** Which rooms to list. */
export interface ListOptions {
    /** Only rooms of this type. */
    type?: string | undefined;
    signal?: AbortSignal | undefined;
}
/** Lists a server's public rooms. The address is as for `join`. */
export declare function listRooms(options?: ListOptions): Promise<RoomInfo[]>;
export declare function listRooms(url: string | URL | undefined, options?: ListOptions): Promise<RoomInfo[]>;
