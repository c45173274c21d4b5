import { type Vec3 } from "../math.js";
import type { Flat } from "../protocol.js";
import { type Collider } from "./shape.js";
/** Where a ray or sweep first meets a collider. */
export interface Hit {
    id: number;
    /** Of the way travelled, from 0 to 1. */
    fraction: number;
    /** On what was struck. */
    point: Vec3;
    /** Out of what was struck, with length 1. */
    normal: Vec3;
    /** In a level that has a mesh, which of its triangles was struck, or 0 for another collider. */
    triangle?: number;
}
/**
 * A set of colliders that answers exactly as Go's `collision.Level` does, given the same ones in the same order.
 * A room's level from the server is indexed. A query checks the bounds of every other collider.
 * Queries meet the colliders that block walkers, unless their last argument names other `Layers`.
 */
export declare class Level {
    #private;
    /** How a two-dimensional room's level lies, for the controllers that move through it. Queries ignore it. */
    flat?: Flat | undefined;
    /** Puts a copy of a collider into the level and returns its id. Ids count up from 1. */
    add(collider: Collider): number;
    /** Replaces a collider and keeps its id. Does nothing if the id is not in the level. */
    move(id: number, collider: Collider): void;
    remove(id: number): void;
    /** The first hit on the line between two points. A ray that starts inside a collider hits it at once. */
    ray(from: Vec3, to: Vec3, layers?: number): Hit | undefined;
    /** The first hit as a collider moves to a position. It may move out of or along what it touches, not further in. */
    sweep(collider: Collider, to: Vec3, layers?: number): Hit | undefined;
    /** The ids, in order, of the colliders that one is more than a micrometre into. */
    overlap(collider: Collider, layers?: number): number[];
    /** The shortest move that takes a collider out of the one that it is deepest in, if it overlaps any. */
    penetration(collider: Collider, layers?: number): Vec3 | undefined;
}
