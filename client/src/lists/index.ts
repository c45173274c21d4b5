// Patches lists and maps and tells of their items, as "umpire-client/lists". It is a plugin, for room types that replicate some.
import type { Entity } from "../entity.ts";
import { Listeners } from "../listeners.ts";
import type { Room } from "../room.ts";
import type { Session } from "../session.ts";
import { same } from "../values.ts";
import type { Items } from "./items.ts";
import { patchReader } from "./patch.ts";

/**
 * Returns a function that brings a listener up to date with an entity's items. Each item is
 * read just before it is told, so a listener that writes the value hears of nothing stale.
 */
function watchItems(
  itemsOf: (entity: Entity) => Items | undefined,
  listener: (entity: Entity, key: unknown, item: unknown, previous: unknown) => void,
): (entity: Entity) => void {
  const known = new WeakMap<Entity, Map<unknown, unknown>>();
  return (entity) => {
    const told = known.get(entity) ?? new Map();
    const keys = [...told.keys(), ...(itemsOf(entity)?.keys() ?? [])];
    if (keys.length) known.set(entity, told);
    for (const key of keys) {
      const items = itemsOf(entity);
      const item = items instanceof Map ? items.get(key) : (items as unknown[] | undefined)?.[key];
      const previous = told.get(key);
      if (item === undefined) told.delete(key);
      else told.set(key, item);
      if (!same(item, previous)) listener(entity, key, item, previous);
    }
  };
}

function install(session: Session): void {
  session.replica.readPatch = patchReader(session.codec);
  session.watchItems = (room: Room, name, pick, callback) => {
    const listeners = new Listeners<unknown[]>();
    const itemsOf = (entity: Entity) => {
      const value = room.entities.get(entity.id) === entity ? entity.get(name) : undefined;
      return pick ? value && pick(value as never) : value;
    };
    const update = watchItems(itemsOf, (...args) => listeners.emit(...args));
    const stops = [
      listeners.add(callback as never),
      room.onChange(name, update),
      room.onRemove(update),
      room.onAdd(update),
    ];
    return () => {
      for (const stop of stops) stop();
    };
  };
}

/** The plugin for a room type that replicates a list, a map or bytes. The SDK loads it if a `join` does not pass it. */
export const lists: (session: never) => void = install;
