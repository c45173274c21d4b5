import { Clock } from "./clock.ts";
import type { Control, Correction, Mover } from "./control.ts";
import { Entity } from "./entity.ts";
import { malformed, UmpireError } from "./errors.ts";
import { Playhead } from "./interpolation.ts";
import { Listeners } from "./listeners.ts";
import { type Model, Predictor } from "./predict.ts";
import { applyPrivate, type Report } from "./private.ts";
import * as wire from "./protocol.ts";
import { entityId, type Reader } from "./reader.ts";
import { type Delta, Replica } from "./replica.ts";
import { Requests } from "./requests.ts";
import { type BuiltIns, Catalog } from "./schema.ts";
import { Solids } from "./solids.ts";
import { type Driver, Stepper } from "./stepper.ts";
import { Uplink } from "./uplink.ts";
import { same } from "./values.ts";

/** Seconds. A sync this late may be the last that the server sends until it is acknowledged. */
const STALLED = 1;

/** All that a session needs of the world. */
export interface Host {
  /** Seconds on a clock that never goes back. */
  now(): number;
  send(update: Uint8Array<ArrayBuffer>): void;
}

/** One seat in a room, over one connection after another. It takes bytes and time, and has no socket or timer. */
export class Session {
  readonly on = {
    add: new Listeners<[Entity]>(),
    change: new Listeners<[entity: Entity, name: string, value: unknown, previous: unknown]>(),
    remove: new Listeners<[Entity, "destroyed" | "hidden"]>(),
    event: new Listeners<[name: string, args: unknown, entity: Entity]>(),
    control: new Listeners<[Entity, Control | undefined]>(),
    correction: new Listeners<[Entity, Correction]>(),
  };
  readonly slots: Catalog<wire.Slot>;
  readonly rpcs: Catalog<wire.Message>;
  readonly events: Catalog<wire.Message>;
  readonly inputs: Catalog<wire.Message>;
  readonly entities: Map<number, Entity>;
  readonly players = new Map<number, Entity>();
  readonly controls = new Map<number, Mover>();
  /** By the input's name. */
  readonly models = new Map<string, Model>();
  readonly solids: Solids;
  readonly me: Entity;
  readonly self: Entity;
  readonly playhead: Playhead;
  readonly stepper: Stepper;
  readonly requests = new Requests(this);
  welcome: wire.Welcome;
  /** The tick of the last sync applied. */
  tick = 0;
  /** Whether any state has been reported. */
  joined = false;
  /** The first sync's events, which come before a game can listen. */
  earlyEvents: { name: string; args: unknown; entity: Entity }[] = [];
  /** How many checksums have not matched. */
  desyncs = 0;
  /** Entities that are held but that the add listeners have not yet been told of. */
  unannounced = new Set<Entity>();

  readonly #host: Host;
  readonly #clock: Clock;
  readonly #replica: Replica;
  #resyncing = false;
  #serverTime = 0;

  constructor(host: Host, welcome: wire.Welcome) {
    const { schema, tickRate, framesPerSync } = welcome;
    const interval = framesPerSync / tickRate;
    if (!(tickRate >= 1 && tickRate <= 1e4 && framesPerSync >= 1)) malformed("bad tick rate");
    this.#host = host;
    this.welcome = welcome;
    this.slots = new Catalog("property or component", schema.slots);
    this.solids = new Solids(schema.slots);
    this.rpcs = new Catalog("RPC", schema.rpcs);
    this.events = new Catalog("event", schema.events);
    this.inputs = new Catalog("input", schema.inputs);
    this.#clock = new Clock(interval);
    this.playhead = new Playhead(interval);
    this.stepper = new Stepper(() => host.now(), tickRate, framesPerSync);
    this.me = new Entity(this, entityId(...welcome.player));
    this.self = new Entity(this, entityId(...welcome.roomEntity));
    const create = (id: number) =>
      id === this.me.id ? this.me : id === this.self.id ? this.self : new Entity(this, id);
    this.#replica = new Replica(this.slots, this.playhead, create);
    this.entities = this.#replica.entities;
  }

  /** An estimate of the server's clock, in seconds, which never goes back. */
  get serverTime(): number {
    const estimate = this.#host.now() - this.#clock.fastest + (this.stepper.uplink?.rtt ?? 0) / 2;
    // A server that stalled has lost that time for good, so a large step back is real.
    if (estimate > this.#serverTime || estimate < this.#serverTime - STALLED) this.#serverTime = estimate;
    return this.#serverTime;
  }

  /** Takes the welcome of a connection that resumes this seat. */
  resume(welcome: wire.Welcome): void {
    const old = this.welcome;
    if (welcome.room !== old.room || welcome.fingerprint !== old.fingerprint || !same(welcome.player, old.player)) {
      throw new UmpireError("expired", "the server resumed another seat");
    }
    this.welcome = welcome;
  }

  /** Notes that the connection has gone. */
  disconnect(cause: UmpireError): void {
    this.stepper.uplink = undefined;
    this.requests.abandon(cause);
  }

  /** Applies a sync whose first byte has been read, and then tells the game. */
  sync(r: Reader, full: boolean): void {
    const { stepper, playhead, welcome } = this;
    const first = !stepper.uplink;
    if (first && !full) malformed("no full state");
    this.tick = full ? r.uint() : this.tick + welcome.framesPerSync;
    playhead.push(this.tick / welcome.tickRate);
    const transit = this.#host.now() - playhead.newestTime;
    if (first) this.#clock.restart();
    this.#clock.add(transit);

    const delta = this.#replica.apply(r, full);
    this.solids.apply(delta);
    if (first) this.#restart(delta);
    // Callbacks see positions at the time last drawn, if the game is drawing and it is still held.
    if (stepper.dormant || playhead.from < playhead.oldest) this.#draw();
    // A prediction ends with its connection or its entity's owner.
    for (const driver of stepper.drivers) {
      if (driver instanceof Predictor && (first || driver.entity.owner !== this.me.id))
        this.drive(driver.entity, undefined);
    }
    const reports: (Report | undefined)[] = [];
    while (r.more) reports.push(applyPrivate(this, r, delta));
    this.#endControls(reports);
    if (full) this.#resyncing = false;
    if (delta.mismatch) this.#resync();

    this.#report(delta, reports);
    this.joined = true;
    stepper.flushIfStill();
    stepper.uplink?.keepAlive(full || transit - this.#clock.fastest > STALLED);
  }

  /** Runs the steps that are due, and then moves what is drawn: a shot is aimed at the last frame. */
  update(): void {
    this.stepper.update();
    this.#draw();
  }

  /** Sends whatever has waited too long, for a server that has paused its syncs until it hears an ack. */
  poll(): void {
    this.stepper.uplink?.keepAlive(false);
  }

  /** Gives an entity to a driver, or back to the server's samples. */
  drive(entity: Entity, driver: Driver | undefined): void {
    if (entity.driver && entity.driver !== driver) this.stepper.drivers.delete(entity.driver);
    if (driver) this.stepper.drivers.add(driver);
    entity.driver = driver;
    this.playhead.frame++;
  }

  #draw(): void {
    this.playhead.seek(this.#clock.drawTime(this.#host.now()));
  }

  /** Starts the client's half of a connection afresh. */
  #restart(delta: Delta): void {
    const host = this.#host;
    const view = () => ({ tick: this.tick, behind: this.playhead.behind });
    const send = (update: Uint8Array<ArrayBuffer>) => host.send(update);
    this.stepper.restart(new Uplink(this.welcome.maxMessage, view, () => host.now(), send));
    this.requests.restart(delta);
    for (const mover of this.controls.values()) mover.epoch = undefined;
  }

  #resync(): void {
    if (this.#resyncing) return;
    this.#resyncing = true;
    this.desyncs++;
    this.stepper.uplink?.act(Uint8Array.of(wire.OP_RESYNC));
  }

  #endControls(reports: (Report | undefined)[]): void {
    for (const [id, mover] of this.controls) {
      const entity = this.entities.get(id) as Entity;
      const owner = entity.values[wire.SLOT_OWNER] as BuiltIns["$owner"] | undefined;
      const mayMove = owner?.player === this.me.id && owner.may & wire.MAY_MOVE;
      if (mayMove && entity.routes && mover.epoch !== undefined) continue;
      this.controls.delete(id);
      if (!entity.routes) entity.freeze();
      if (entity.driver === mover) this.drive(entity, undefined);
      reports.push(() => this.on.control.emit(entity, undefined));
    }
  }

  #report(delta: Delta, reports: (Report | undefined)[]): void {
    for (const entity of delta.added) {
      if (entity.player) this.players.set(entity.id, entity);
      this.unannounced.add(entity);
    }
    for (const entity of delta.added) {
      this.unannounced.delete(entity);
      this.on.add.emit(entity);
    }
    this.reportChanges(delta);
    for (const report of reports) report?.();
    for (const entity of delta.removed) {
      entity.freeze();
      this.drive(entity, undefined);
      this.entities.delete(entity.id);
      this.players.delete(entity.id);
    }
    for (const entity of delta.removed) this.on.remove.emit(entity, entity.destroyed ? "destroyed" : "hidden");
  }

  /** Tells the game of each touched slot whose value is really another. */
  reportChanges(delta: Delta): void {
    for (const [entity, slots] of delta.before) {
      for (const [slot, previous] of slots) {
        const value = entity.shown(slot);
        if (!same(value, previous)) this.on.change.emit(entity, this.slots.at(slot).name, value, previous);
      }
    }
  }
}
