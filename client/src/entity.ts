import type { Contract } from "./contract.ts";
import type { Control } from "./control.ts";
import { type Copy, frozenIn, ownershipIn } from "./copy.ts";
import type { Transform } from "./interpolation.ts";
import type { Quat, Vec3 } from "./math.ts";
import { SLOT_PLAYER, SLOT_TEAM } from "./protocol.ts";
import type { Requests } from "./requests.ts";
import type { AnySchema, Args, Name, PlayerState, Reply, Schema, State, Values } from "./schema.ts";

/**
 * Something in the room: a thing, a player or the room itself. It is the same
 * object for as long as it stays in view, through reconnects too.
 */
export class Entity<S extends Schema = AnySchema> {
  /** Unique in the room, and never 0. Values of type entity hold it. */
  readonly id: number;
  /** @internal */
  readonly copy: Copy;
  readonly #contract: Contract;
  readonly #requests: Requests;

  /** @internal */
  constructor(copy: Copy, contract: Contract, requests: Requests) {
    this.id = copy.id;
    this.copy = copy;
    this.#contract = contract;
    this.#requests = requests;
  }

  /** The id of the player who owns it, or 0. */
  get owner(): number {
    return ownershipIn(this.copy.told)?.player ?? 0;
  }

  /** Its team or its owner's, or 0. */
  get team(): number {
    return (this.copy.told[SLOT_TEAM] as number | undefined) ?? 0;
  }

  /** The id of the entity that it is drawn with, or 0. Its position and rotation are in the world all the same. */
  get parent(): number {
    return this.copy.link?.parent ?? 0;
  }

  /** Set if it is a player. */
  get player(): PlayerState | undefined {
    return this.copy.told[SLOT_PLAYER] as PlayerState | undefined;
  }

  /** Whether the server keeps its owner from moving it. Its control or prediction then follows the server. */
  get frozen(): boolean {
    return frozenIn(this.copy.told);
  }

  /** Set while this client moves it. */
  get control(): Control | undefined {
    return this.copy.control;
  }

  /** Its state as predicted now, set while it takes this client's inputs or is a member of a set. Do not modify it. */
  get predicted(): Readonly<State<S["inputs"][Name<S["inputs"]>]>> | undefined {
    return (this.copy.driver ?? this.copy.member)?.predicted as Entity<S>["predicted"];
  }

  /** Whether it has a place in the world. One that has none is drawn at the origin. */
  get hasTransform(): boolean {
    return !!this.copy.track;
  }

  /** Where to draw it now. The object is reused: copy it to keep it. */
  get position(): Readonly<Vec3> {
    return this.copy.draw().position;
  }

  /** Which way to draw it now. The object is reused. */
  get rotation(): Readonly<Quat> {
    return this.copy.draw().rotation;
  }

  /** How big to draw it now. The object is reused. */
  get scale(): Readonly<Vec3> {
    return this.copy.draw().scale;
  }

  /** The newest transform from the server, with no interpolation. The object is reused. */
  get latest(): Readonly<Transform> {
    return this.copy.newest();
  }

  /** Returns a property or component, or undefined if it has none. Do not modify the value. */
  get<K extends Name<Values<S>>>(name: K): Values<S>[K] | undefined {
    return this.copy.shown(this.#contract.slots.index(name)) as Values<S>[K] | undefined;
  }

  /** Reports whether it has a property or component. */
  has(name: Name<Values<S>>): boolean {
    return this.get(name) !== undefined;
  }

  /**
   * Asks to change a property. The value shows at once, until the server decides.
   * Returns false, and changes nothing, if the room is not connected or its link is backed up.
   */
  set<K extends S["writable"] & Name<S["props"]>>(name: K, value: S["props"][K]): boolean {
    return this.#requests.write(this.copy, name, value);
  }

  /** Calls an RPC and resolves with its reply. Rejects if it is refused, or if the link drops first. */
  call<K extends Name<S["rpcs"]>>(name: K, ...args: Args<S["rpcs"][K]>): Promise<Reply<S["rpcs"][K]>> {
    return this.#requests.call(this.id, name, args[0]) as Promise<Reply<S["rpcs"][K]>>;
  }

  /** Calls an RPC and asks for no reply. Returns false if the room is not connected or its link is backed up. */
  send<K extends Name<S["rpcs"]>>(name: K, ...args: Args<S["rpcs"][K]>): boolean {
    return this.#requests.send(this.id, name, args[0]);
  }

  /** Asks the server to destroy it. Returns false if the room is not connected or its link is backed up. */
  destroy(): boolean {
    return this.#requests.destroy(this.id);
  }
}
