import type { Level } from "../collision/level.js";
import type { Collider } from "../collision/shape.js";
/** The plugin for a room type that has a `Level` on the server. The SDK loads it if a `join` does not pass it. */
export declare const level: (session: never) => void;
/** Returns the colliders of a room's level and of its solid entities, by id, for a page that draws them. Meshes are left out. */
export declare function collidersOf(level: Level): Map<number, Collider>;
