import { newBody } from "../collision/body.ts";
import type { Asset, Level } from "../collision/level.ts";
import { decodeLevel } from "./decode.ts";
import { Tree } from "./tree.ts";

/** Reads and indexes a level's bytes. */
export function openAsset(data: Uint8Array): Asset {
  const colliders = decodeLevel(data);
  const fixed = colliders.map((collider) => collider && newBody(collider));
  return { data, fixed, meshes: colliders.includes(undefined), tree: new Tree(fixed) };
}

/** Puts an asset under a level that is still empty. Its colliders take the first ids, as on the server. */
export function standOn(level: Level, asset: Asset): void {
  level.asset = asset;
  level.lastId = asset.fixed.length;
  level.revision++;
}
