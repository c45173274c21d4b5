import { type Body, newBody } from "../collision/body.ts";
import type { Asset, Level } from "../collision/level.ts";
import { decodeLevel } from "./decode.ts";
import { BASE_IDS, Tree } from "./tree.ts";

/** Reads and indexes a level's bytes. */
export function openAsset(data: Uint8Array): Asset {
  const colliders = decodeLevel(data);
  const fixed = colliders.map((collider) => collider && newBody(collider));
  return { data, fixed, meshes: colliders.includes(undefined), tree: new Tree(fixed) };
}

/** Returns the body of an id that a query has given, whether it is the level's own or its asset's. */
export function bodyOf(level: Level, id: number): Body | undefined {
  return id > BASE_IDS ? level.asset?.fixed[id - BASE_IDS - 1] : level.bodies.get(id);
}
