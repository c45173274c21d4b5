import type { Entity } from "./entity.ts";
import { same } from "./values.ts";

/** A value whose items can be watched: a map, a list or bytes. */
export type Items = ReadonlyMap<unknown, unknown> | readonly unknown[] | Uint8Array;

/** A map's key, or a list's index. */
type KeyOf<T> = T extends ReadonlyMap<infer K, unknown> ? K : number;
type ItemOf<T> = T extends ReadonlyMap<unknown, infer V> ? V : T extends ArrayLike<infer E> ? E : never;

/** The names, among some values, of those that have items. */
export type NameWithItems<V> = { [K in keyof V]: V[K] extends Items ? K : never }[keyof V] & keyof V & string;

/** Hears of one item. One that is added has no `previous`, and one that is removed has no `item`. */
export type ItemCallback<E, T> = 0 extends 1 & T
  ? (entity: E, key: T, item: T, previous: T) => void // without a schema, any
  : (entity: E, key: KeyOf<T>, item: ItemOf<T> | undefined, previous: ItemOf<T> | undefined) => void;

/**
 * Returns a function that brings a listener up to date with an entity's items. Each item is
 * read just before it is told, so a listener that writes the value hears of nothing stale.
 * @internal
 */
export function watchItems(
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
