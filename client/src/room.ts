import type { Level } from "./collision/level.ts";
import type { Connection, Status } from "./connection.ts";
import type { Control, Correction } from "./control.ts";
import type { Effect } from "./effect.ts";
import type { Entity } from "./entity.ts";
import { invalid, type UmpireError } from "./errors.ts";
import { guarded, type Unsubscribe } from "./listeners.ts";
import type { ItemCallback, Items, NameWithItems } from "./lists/items.ts";
import type { Step } from "./model.ts";
import type { Notice } from "./protocol.ts";
import type { AnySchema, Chosen, Input, Name, Schema, State, Values } from "./schema.ts";
import type { Session } from "./session.ts";

/** Why an entity went: for good, or only out of this player's view. */
export type RemoveReason = "destroyed" | "hidden";

/** Totals since joining. */
export interface Stats {
  bytesSent: number;
  bytesReceived: number;
  /** Checksums that did not match, each mended by a full state. */
  desyncs: number;
}

/**
 * A joined room. Times are in seconds. What happens to an entity that is drawn in the past takes effect in the
 * `update` that draws that moment. Each `on` method returns a function that unsubscribes.
 */
export class Room<S extends Schema = AnySchema> {
  /** Everything in view, by id, with the players and the room's own entity. */
  readonly entities: ReadonlyMap<number, Entity<S>>;
  /** The entities that are players, by id. */
  readonly players: ReadonlyMap<number, Entity<S>>;
  /** This client's player. */
  readonly me: Entity<S>;
  /** The room's own entity, which has the room's properties and RPCs. */
  readonly self: Entity<S>;
  /** @internal */
  readonly session: Session;
  readonly #connection: Connection;
  #left = false;
  /** Set once `onStatus` has heard of leaving. */
  #silent = false;

  /** @internal */
  constructor(connection: Connection, session: Session) {
    this.#connection = connection;
    this.session = session;
    this.entities = session.scene.entities as Map<number, never>;
    this.players = session.scene.players as Map<number, never>;
    this.me = session.me as never;
    this.self = session.self as never;
  }

  /** The room's level and the solid entities in view, as of the last sync, to collide with. To draw an entity, read its "$solid". */
  get level(): Level {
    return this.session.solids.level;
  }

  /** The server's mount that was joined, as a ws(s) URL. */
  get url(): string {
    return this.#connection.home;
  }

  get id(): string {
    return this.session.welcome.room;
  }

  get type(): string {
    return this.session.welcome.type;
  }

  /** The code with which others can join this room. */
  get invite(): string | undefined {
    return this.session.welcome.invite;
  }

  /** Whether the present connection took an earlier seat back, as after a page refresh. */
  get resumed(): boolean {
    return !!this.session.welcome.resumed;
  }

  /** Steps a second. */
  get tickRate(): number {
    return this.session.welcome.tickRate;
  }

  get status(): Status {
    return this.#connection.status;
  }

  /** Whether the server has gone silent or the room is not connected. It is cleared when the server speaks again. */
  get stalled(): boolean {
    return this.#connection.stalled;
  }

  /** Why the room is reconnecting or closed. */
  get error(): UmpireError | undefined {
    return this.#connection.error;
  }

  /** An estimate of the room's clock now. */
  get serverTime(): number {
    return this.session.serverTime;
  }

  /** The moment on the room's clock that entities are drawn at, and that shots are rewound to. */
  get renderTime(): number {
    return this.session.playhead.time;
  }

  /** The round trip, or 0 until it has been measured. */
  get rtt(): number {
    return this.session.stepper.uplink?.rtt ?? 0;
  }

  get stats(): Stats {
    return { ...this.#connection.stats, desyncs: this.session.desyncs };
  }

  /** Runs the steps that are due and moves entities to the present. Call it once a frame, before drawing. */
  update(): void {
    if (this.status !== "closed") this.session.update();
  }

  /** Gives up the seat. `onStatus` hears of that before this returns, and no other callback fires again. */
  leave(): void {
    this.#left = true;
    this.#connection.leave();
    this.#silent = true;
    this.session.stepper.drivers.clear();
  }

  /** Returns a callback that does nothing once the game has left, which may be in the middle of a sync or a step. */
  #untilLeft<A extends unknown[]>(callback: (...args: A) => void): (...args: A) => void {
    return (...args) => this.#left || callback(...args);
  }

  /** Runs in `update`, `tickRate` times a second. What it changes in a control is sent. */
  onStep(callback: (dt: number) => void): Unsubscribe {
    return this.session.stepper.listeners.add(this.#untilLeft(callback));
  }

  /**
   * Plays every entity of this player's that an input drives, now or later. In each step, after `onStep`, `choose`
   * gives the input and `step` predicts what the server will do with it. The entity is drawn where it is predicted.
   * For a set, `step` is the generated client's, and `choose` is asked for each of the set's ticks, before `onStep`.
   */
  predict<K extends Name<S["inputs"]>>(
    name: K,
    step: Step<State<S["inputs"][K]>, Input<S["inputs"][K]>>,
    choose: (entity: Entity<S>, state: Readonly<State<S["inputs"][K]>>) => Chosen<Input<S["inputs"][K]>>,
  ): void {
    this.session.contract.inputs.index(name);
    const chooseById = (id: number, state: never) => choose(this.entities.get(id) as Entity<S>, state);
    this.session.models.set(name, { step, choose: chooseById } as never);
  }

  /** Fires for each entity that comes into view, and at once for those already there. */
  onAdd(callback: (entity: Entity<S>) => void): Unsubscribe {
    return this.session.scene.onAdd(this.#untilLeft(callback) as never);
  }

  /** Fires when a property or component of an entity in view changes, appears or goes. */
  onChange<K extends Name<Values<S>>>(
    name: K,
    callback: (entity: Entity<S>, value: Values<S>[K] | undefined, previous: Values<S>[K] | undefined) => void,
  ): Unsubscribe {
    this.session.contract.slots.index(name);
    return this.session.scene.on.change.add((entity, changed, value, previous) => {
      if (changed === name && !this.#left) callback(entity as never, value as never, previous as never);
    });
  }

  /**
   * Fires for each item of a map or a list that is added, changed or removed, with its key or index. The items of
   * the entities in view are added at once, and an entity's items come and go with it.
   */
  onItem<K extends NameWithItems<Values<S>>>(name: K, callback: ItemCallback<Entity<S>, Values<S>[K]>): Unsubscribe;
  /** The same for a map or a list inside a value, which `pick` returns. */
  onItem<K extends Name<Values<S>>, T extends Items>(
    name: K,
    pick: (value: Values<S>[K]) => T | undefined,
    callback: ItemCallback<Entity<S>, T>,
  ): Unsubscribe;
  onItem(name: string, second: (...args: never[]) => unknown, third?: (...args: never[]) => void): Unsubscribe {
    const watch = this.session.watchItems ?? invalid(`this room has no list or map "${name}"`);
    return watch(this as never, name, third && second, this.#untilLeft(third ?? second));
  }

  /** Fires for each entity that goes. It keeps its last values and transform. */
  onRemove(callback: (entity: Entity<S>, reason: RemoveReason) => void): Unsubscribe {
    return this.session.scene.on.remove.add(this.#untilLeft(callback) as never);
  }

  /** Fires for an event. The first listener for a name also gets, at once, those that came before it, up to 1,000. */
  onEvent<K extends Name<S["events"]>>(
    name: K,
    callback: (args: S["events"][K], entity: Entity<S>) => void,
  ): Unsubscribe {
    this.session.contract.events.index(name);
    return this.session.scene.event(name).add(this.#untilLeft(callback) as never);
  }

  /**
   * Fires when the server hands this client an entity to move or puts it somewhere new,
   * at once for those that it already moves, and with undefined when that ends.
   */
  onControl(callback: (entity: Entity<S>, control: Control | undefined) => void): Unsubscribe {
    const { controls, scene } = this.session;
    const live = this.#untilLeft(callback);
    for (const [copy, control] of controls.movers) guarded(live, scene.wrap(copy) as never, control);
    return scene.on.control.add(live as never);
  }

  /** Fires when the server corrects or pushes an entity that this client moves or predicts. The SDK applies it. */
  onCorrection(callback: (entity: Entity<S>, correction: Correction) => void): Unsubscribe {
    return this.session.scene.on.correction.add(this.#untilLeft(callback) as never);
  }

  /** Fires once for each effect of a set: when it is first predicted as likely, or else when the server tells of it. */
  onEffect(callback: (effect: Effect) => void): Unsubscribe {
    return this.session.scene.on.effect.add(this.#untilLeft(callback));
  }

  /** Fires when the status changes, with the cause unless it is "connected". */
  onStatus(callback: (status: Status, error: UmpireError | undefined) => void): Unsubscribe {
    return this.#connection.onStatus.add((status, error) => this.#silent || callback(status, error));
  }

  /** Fires when `stalled` changes. In a silence the status stays "connected" until the link is given up. */
  onStall(callback: (stalled: boolean) => void): Unsubscribe {
    return this.#connection.onStall.add(this.#untilLeft(callback));
  }

  /**
   * Fires when the server is about to stop or is overloaded, or has dropped events that this player missed.
   * The first listener also gets, at once, the notices that came before it. With `peek`,
   * as a library's should have, it gets them and leaves them for the game's.
   */
  onNotice(callback: (notice: Notice) => void, options?: { peek?: boolean }): Unsubscribe {
    return this.#connection.onNotice.add(this.#untilLeft(callback), options?.peek);
  }
}
