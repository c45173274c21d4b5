import type { Control } from "./control.ts";
import { identity, type Samples, type Transform } from "./interpolation.ts";
import type { Quat, Vec3 } from "./math.ts";
import type { Track } from "./motion/index.ts";
import { SLOT_OWNER, SLOT_PLAYER, SLOT_TEAM } from "./protocol.ts";
import type { AnySchema, Args, BuiltIns, Name, PlayerState, Reply, Schema, State, Values } from "./schema.ts";
import type { Session } from "./session.ts";
import type { Driver } from "./stepper.ts";

/**
 * Something in the room: a thing, a player or the room itself. It is the same
 * object for as long as it stays in view, through reconnects too.
 */
export class Entity<S extends Schema = AnySchema> {
  /** Unique in the room, and never 0. Values of type entity hold it. */
  readonly id: number;

  /** Replicated values by slot. @internal */
  values: unknown[] = [];
  /** This client's undecided writes by slot, each with its number. @internal */
  writes: Map<number, { value: unknown; number: number }> | undefined;
  /** @internal */
  track: Track | undefined;
  /** @internal */
  samples: Samples | undefined;
  /** What moves it here, in place of the samples. @internal */
  driver: Driver | undefined;
  /** How many of this client's groups it is in. @internal */
  routes = 0;
  /** The last sync that carried its whole state. @internal */
  enteredAt = -1;
  /** @internal */
  destroyed = false;

  readonly #session: Session;
  #drawn: Transform | undefined;
  #drawnFrame = -1;
  #latest: Transform | undefined;

  /** @internal */
  constructor(session: Session, id: number) {
    this.#session = session;
    this.id = id;
  }

  /** The id of the player who owns it, or 0. */
  get owner(): number {
    return (this.values[SLOT_OWNER] as BuiltIns["$owner"] | undefined)?.player ?? 0;
  }

  /** Its team or its owner's, or 0. */
  get team(): number {
    return (this.values[SLOT_TEAM] as number | undefined) ?? 0;
  }

  /** Set if it is a player. */
  get player(): PlayerState | undefined {
    return this.values[SLOT_PLAYER] as PlayerState | undefined;
  }

  /** Set while this client moves it. */
  get control(): Control | undefined {
    return this.#session.controls.get(this.id);
  }

  /** Its state as predicted now, set while it takes this client's inputs. Do not modify it. */
  get predicted(): Readonly<State<S["inputs"][Name<S["inputs"]>]>> | undefined {
    return this.driver?.predicted as Entity<S>["predicted"];
  }

  /** Whether it has a place in the world. One that has none is drawn at the origin. */
  get hasTransform(): boolean {
    return !!this.track;
  }

  /** Where to draw it now. The object is reused: copy it to keep it. */
  get position(): Readonly<Vec3> {
    return this.#draw().position;
  }

  /** Which way to draw it now. The object is reused. */
  get rotation(): Readonly<Quat> {
    return this.#draw().rotation;
  }

  /** How big to draw it now. The object is reused. */
  get scale(): Readonly<Vec3> {
    return this.#draw().scale;
  }

  /** The newest transform from the server, with no interpolation. The object is reused. */
  get latest(): Readonly<Transform> {
    this.#latest ??= identity();
    this.samples?.read(this.#latest, this.#session.playhead.newest, 0);
    return this.#latest;
  }

  #draw(): Transform {
    const { playhead, stepper } = this.#session;
    this.#drawn ??= identity();
    if (this.driver) this.driver.draw(this.#drawn, stepper.blend);
    else if (this.#drawnFrame !== playhead.frame) this.samples?.read(this.#drawn, playhead.from, playhead.blend);
    this.#drawnFrame = playhead.frame;
    return this.#drawn;
  }

  /** Stops its transform where it is drawn, once it is out of the room. @internal */
  freeze(): void {
    this.#draw();
    this.#latest = this.latest;
    this.samples = undefined;
  }

  /** The value of a slot as the game sees it. @internal */
  shown(slot: number): unknown {
    return this.writes?.get(slot)?.value ?? this.values[slot];
  }

  /** Returns a property or component, or undefined if it has none. Do not modify the value. */
  get<K extends Name<Values<S>>>(name: K): Values<S>[K] | undefined {
    return this.shown(this.#session.slots.index(name)) as Values<S>[K] | undefined;
  }

  /** Reports whether it has a property or component. */
  has(name: Name<Values<S>>): boolean {
    return this.get(name) !== undefined;
  }

  /**
   * Asks to change a property. The value shows at once, until the server decides.
   * Returns false, and changes nothing, if the room is not connected.
   */
  set<K extends S["writable"] & Name<S["props"]>>(name: K, value: S["props"][K]): boolean {
    return this.#session.requests.write(this as Entity, name, value);
  }

  /** Calls an RPC and resolves with its reply. Rejects if it is refused, or if the link drops first. */
  call<K extends Name<S["rpcs"]>>(name: K, ...args: Args<S["rpcs"][K]>): Promise<Reply<S["rpcs"][K]>> {
    return this.#session.requests.call(this.id, name, args[0]) as Promise<Reply<S["rpcs"][K]>>;
  }

  /** Calls an RPC and asks for no reply. Returns false if the room is not connected. */
  send<K extends Name<S["rpcs"]>>(name: K, ...args: Args<S["rpcs"][K]>): boolean {
    return this.#session.requests.send(this.id, name, args[0]);
  }

  /** Asks the server to destroy it. Returns false if the room is not connected. */
  destroy(): boolean {
    return this.#session.requests.destroy(this.id);
  }
}
