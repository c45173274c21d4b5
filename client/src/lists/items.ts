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
