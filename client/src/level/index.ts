// Fetches a room's level, as "umpire-client/level". It is a plugin, for room types that have one.
import { address } from "../address.ts";
import { type Body, touching } from "../collision/body.ts";
import type { Asset, Level } from "../collision/level.ts";
import type { Collider } from "../collision/shape.ts";
import { UmpireError } from "../index.ts";
import type { LevelInfo } from "../protocol.ts";
import type { Session } from "../session.ts";
import { openAsset } from "./asset.ts";
import { download } from "./download.ts";
import { BASE_IDS } from "./tree.ts";

/** How many levels a page keeps ready. The browser's cache has the bytes of the rest. */
const KEPT = 8;

/** By id, with the one that was last used at the end. */
const kept = new Map<string, Promise<Asset>>();

function load(info: LevelInfo, servers: string[]): Promise<Asset> {
  const asset = kept.get(info.id) ?? download(info, servers).then(openAsset);
  kept.delete(info.id);
  kept.set(info.id, asset);
  for (const id of [...kept.keys()].slice(0, -KEPT)) kept.delete(id);
  asset.catch(() => kept.get(info.id) === asset && kept.delete(info.id));
  return asset;
}

function install(session: Session): void {
  const { welcome, host, solids } = session;
  const info = welcome.level;
  if (!info) return;
  // A shared address may lead to another server, which lacks a level of this one's build or room.
  const servers = info.url ? [host.url, address(info.url, host.mount)] : [host.url];
  const loaded = load(info, servers).then(
    (asset) => {
      solids.level.asset = asset;
    },
    (cause) => {
      throw new UmpireError("unavailable", cause.message, { cause });
    },
  );
  loaded.catch(() => {}); // A join that has ended no longer waits for it.
  session.loading = loaded;
}

/** The plugin for a room type that has a `Level` on the server. The SDK loads it if a `join` does not pass it. */
export const level: (session: never) => void = install;

/** Returns the colliders of a room's level and of its solid entities, by id, for a page that draws them. Meshes are left out. */
export function collidersOf(level: Level): Map<number, Collider> {
  const all = new Map<number, Collider>();
  const add = (body: Body | undefined, id: number) => {
    if (!body) return;
    const { half, radius, centre, rotation, oneWay = 0, blocks = 0 } = body;
    const shape = { half: { ...half }, radius: radius > touching ? radius : 0 };
    all.set(id, { shape, position: { ...centre }, rotation: { ...rotation }, oneWay, blocks });
  };
  level.bodies.forEach(add);
  level.asset?.fixed.forEach((body, index) => {
    add(body, BASE_IDS + index + 1);
  });
  return all;
}
