import type { Entity, Room, Schema } from "../index.js";
/**
 * How far above level to draw an entity aiming now, in radians. It moves smoothly between syncs, as the entity's
 * position does, and is predicted for the player's own. It is 0 for an entity that has no pitch.
 */
export declare function pitchOf<S extends Schema>(room: Room<S>, entity: Entity<S>): number;
