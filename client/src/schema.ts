import type { Collider } from "./collision/shape.ts";

/**
 * The types of a room type's contract. A game's own schema narrows each member,
 * so that a wrong name or argument fails to compile.
 */
export interface Schema {
  props: object;
  /** The names of the properties that an owner may set. */
  writable: string;
  components: object;
  /** By name, `{ args, reply }`. */
  rpcs: object;
  /** By name, the arguments. */
  events: object;
  /** By name, `{ input, state }`. */
  inputs: object;
}

// biome-ignore lint/suspicious/noExplicitAny: without a schema, values are checked when they are sent
type Unchecked = any;

/** The schema of a room that is used without types: any name, any value. */
export interface AnySchema extends Schema {
  props: Record<string, Unchecked>;
  components: Record<string, Unchecked>;
  rpcs: Record<string, { args: Unchecked; reply: Unchecked }>;
  events: Record<string, Unchecked>;
  inputs: Record<string, { input: Unchecked; state: Unchecked }>;
}

/** What every player's entity says about them. */
export interface PlayerState {
  readonly connected: boolean;
  readonly spectator: boolean;
  readonly bot: boolean;
}

/** The components that every schema has. */
export interface BuiltIns {
  /** `may` is the sum of the owner's rights: 1 move, 2 write, 4 destroy. */
  $owner: { readonly player: number; readonly may: number };
  $team: number;
  $teleports: number;
  $player: PlayerState;
  $solid: Required<Collider>;
  /** Only a room type with `Parenting` has it. `entity.parent` works in any. */
  $parent: number;
}

/** A schema's properties and components, by name. */
export type Values<S extends Schema> = S["props"] & S["components"] & BuiltIns;
/** The names in one part of a schema. */
export type Name<T> = keyof T & string;
/** An RPC's arguments, which may be left out if it has none. */
export type Args<R> = R extends { args: infer A } ? (Record<never, never> extends A ? [args?: A] : [args: A]) : never;
/** An RPC's result. */
export type Reply<R> = R extends { reply: infer T } ? T : undefined;

/** What a client sends for one of a schema's inputs. */
export type Input<I> = I extends { input: infer T } ? T : never;
/** An input as a page chooses it, which may leave out `crouch` and `pitch`. */
export type Chosen<T> = T extends { crouch: boolean } ? Omit<T, "crouch" | "pitch"> & Partial<T> : T;
/** What that input steps. */
export type State<I> = I extends { state: infer T } ? T : never;
