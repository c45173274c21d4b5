import { add, addScaled, dot, scale, sub, type Vec3, vec3 } from "../math.ts";
import type { Flat } from "../protocol.ts";
import { type Body, largest, near, newBody, touching } from "./body.ts";
import { type Separation, separate } from "./separation.ts";
import { type Collider, sphere } from "./shape.ts";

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

/** Is given a body that a query may touch, or nothing for one that touches nothing. @internal */
export type Visit = (body: Body | undefined, id: number) => void;

/** The part of a room's level that the page has fetched. Its rooms share it. @internal */
export interface Asset {
  data: Uint8Array;
  /** In order of id, with a gap for each mesh. */
  fixed: (Body | undefined)[];
  meshes: boolean;
  tree: { search(body: Body, motion: Vec3, visit: Visit): void };
}

/** Metres that a cast may sink in unnoticed, so that rounding does not stop a slide. */
const slack = 1e-9;

/**
 * A set of colliders that answers exactly as Go's `collision.Level` does, given the same ones in the same order.
 * A room's level from the server is indexed. A query checks the bounds of every other collider.
 * Queries meet the colliders that block walkers, unless their last argument names other `Layers`.
 */
export class Level {
  /** How a two-dimensional room's level lies, for the controllers that move through it. Queries ignore it. */
  declare flat?: Flat | undefined;
  /** By id, in order. A collider that moves gets a new body. @internal */
  readonly bodies = new Map<number, Body | undefined>();
  /** Rises with each change. @internal */
  revision = 0;
  /** Set by the plugin "level". Its colliders are not in `bodies`. @internal */
  declare asset: Asset | undefined;
  #lastId = 0;

  /** Puts a copy of a collider into the level and returns its id. Ids count up from 1. */
  add(collider: Collider): number {
    this.revision++;
    this.bodies.set(++this.#lastId, newBody(collider));
    return this.#lastId;
  }

  /** Replaces a collider and keeps its id. Does nothing if the id is not in the level. */
  move(id: number, collider: Collider): void {
    this.revision++;
    if (this.bodies.has(id)) this.bodies.set(id, newBody(collider));
  }

  remove(id: number): void {
    this.revision++;
    this.bodies.delete(id);
  }

  /** The first hit on the line between two points. A ray that starts inside a collider hits it at once. */
  ray(from: Vec3, to: Vec3, layers?: number): Hit | undefined {
    return this.#cast(newBody({ shape: sphere(0), position: from }, 0), to, true, layers);
  }

  /** The first hit as a collider moves to a position. It may move out of or along what it touches, not further in. */
  sweep(collider: Collider, to: Vec3, layers?: number): Hit | undefined {
    return this.#cast(newBody(collider), to, false, layers);
  }

  /** The ids, in order, of the colliders that one is more than a micrometre into. */
  overlap(collider: Collider, layers?: number): number[] {
    return this.#overlapping(collider, layers).map(([id]) => id);
  }

  /** The shortest move that takes a collider out of the one that it is deepest in, if it overlaps any. */
  penetration(collider: Collider, layers?: number): Vec3 | undefined {
    const deepest = this.#overlapping(collider, layers).sort((a, b) => a[1].gap - b[1].gap)[0]?.[1];
    return deepest && scale(deepest.normal, -deepest.gap);
  }

  /** Visits, in order of id, at least those that a body may touch as it moves. */
  #each(a: Body | undefined, motion: Vec3, visit: Visit): void {
    this.bodies.forEach(visit);
    if (a) this.asset?.tree.search(a, motion, visit);
  }

  #overlapping(collider: Collider, layers = 1): [number, Separation][] {
    const a = newBody(collider);
    const still = vec3();
    const found: [number, Separation][] = [];
    this.#each(a, still, (b, id) => {
      const s = a && b && near(a, b, still, layers) && separate(a, b, sub(a.centre, b.centre));
      if (s && s.gap < -touching) found.push([id, s]);
    });
    return found;
  }

  #cast(a: Body | undefined, to: Vec3, isRay: boolean, layers = 1): Hit | undefined {
    if (!a || !Number.isFinite(largest(to))) return undefined;
    const asked = sub(to, a.centre);
    const share = Math.min(1e10 / largest(asked), 1);
    const motion = scale(asked, share);
    let first: Hit | undefined;
    this.#each(a, motion, (b, id) => {
      const hit = b && near(a, b, motion, layers) && contact(a, b, motion, isRay);
      if (hit && (!first || hit.fraction * share < first.fraction)) {
        first = { ...hit, id, fraction: hit.fraction * share };
      }
    });
    return first;
  }
}

/** Newton's method on the gap, which is convex in time, so that no advance can pass through `b`. */
function contact(a: Body, b: Body, motion: Vec3, isRay: boolean): Omit<Hit, "id"> | undefined {
  const start = sub(a.centre, b.centre);
  let s = separate(a, b, start);
  const startsInside = isRay && s.gap < -touching;
  const stop = isRay ? Math.min(s.gap - slack, slack) : Math.min(s.gap, 0) - slack;
  let t = 0;
  let fraction = 0;
  for (let i = 0; i < 64 && !startsInside; i++) {
    const closing = -dot(s.normal, motion);
    const room = s.gap - stop;
    if (closing <= 0 || closing * (1 - t) <= room) return undefined;
    fraction = Math.min(Math.max(fraction, t + s.gap / closing), 1);
    if (room < slack / 2) break;
    t += room / closing;
    s = separate(a, b, addScaled(start, motion, t));
  }
  return { fraction, point: isRay ? addScaled(a.centre, motion, fraction) : add(b.centre, s.point), normal: s.normal };
}
