import type { Contract } from "./contract.ts";
import type { Control, Correction } from "./control.ts";
import type { Copy } from "./copy.ts";
import type { Delta, Report } from "./delta.ts";
import { Entity } from "./entity.ts";
import { guarded, Listeners, type Unsubscribe } from "./listeners.ts";
import type { Requests } from "./requests.ts";
import { same } from "./values.ts";

/** The room as the game has been told it: its entities, and the callbacks that each delta fires. */
export class Scene {
  readonly entities = new Map<number, Entity>();
  readonly players = new Map<number, Entity>();
  readonly on = {
    change: new Listeners<[entity: Entity, name: string, value: unknown, previous: unknown]>(),
    remove: new Listeners<[Entity, "destroyed" | "hidden"]>(),
    control: new Listeners<[Entity, Control | undefined]>(),
    correction: new Listeners<[Entity, Correction]>(),
  };
  /** Whether any sync has been reported. */
  joined = false;

  readonly #contract: Contract;
  readonly #requests: Requests;
  readonly #wrappers = new WeakMap<Copy, Entity>();
  readonly #onAdd = new Listeners<[Entity]>();
  readonly #onEvent = new Listeners<[name: string, args: unknown, entity: Entity]>();
  /** Entities that are in the maps, but that the add listeners have not yet been told of. */
  readonly #unannounced = new Set<Copy>();
  /** The first sync's events, which come before a game can listen. */
  #earlyEvents: (Report & { kind: "event" })[] = [];

  constructor(contract: Contract, requests: Requests) {
    this.#contract = contract;
    this.#requests = requests;
    requests.onWrite.add((delta) => this.#reportChanges(delta));
  }

  /** Returns the one object by which the game knows a copy. */
  wrap(copy: Copy): Entity {
    let entity = this.#wrappers.get(copy);
    if (!entity) {
      entity = new Entity(copy, this.#contract, this.#requests);
      this.#wrappers.set(copy, entity);
    }
    return entity;
  }

  /** A listener hears of each entity once, even if it is added in the middle of a report. */
  onAdd(callback: (entity: Entity) => void): Unsubscribe {
    for (const entity of this.entities.values()) if (!this.#unannounced.has(entity.copy)) guarded(callback, entity);
    return this.#onAdd.add(callback);
  }

  onEvent(name: string, callback: (args: unknown, entity: Entity) => void): Unsubscribe {
    const early = this.#earlyEvents;
    this.#earlyEvents = early.filter((event) => event.name !== name);
    for (const event of early) if (event.name === name) guarded(callback, event.args, this.wrap(event.copy));
    return this.#onEvent.add((sent, args, entity) => sent === name && callback(args, entity));
  }

  /** Tells the game of a sync: adds, changes, reports and then removals. Until those, an entity can be looked up. */
  report(delta: Delta): void {
    for (const copy of delta.added) {
      const entity = this.wrap(copy);
      this.entities.set(copy.id, entity);
      if (entity.player) this.players.set(copy.id, entity);
      this.#unannounced.add(copy);
    }
    for (const copy of delta.added) {
      this.#unannounced.delete(copy);
      this.#onAdd.emit(this.wrap(copy));
    }
    this.#reportChanges(delta);
    for (const report of delta.reports) this.#deliver(report);
    for (const copy of delta.removed) {
      copy.detach();
      this.entities.delete(copy.id);
      this.players.delete(copy.id);
    }
    for (const copy of delta.removed) this.on.remove.emit(this.wrap(copy), copy.destroyed ? "destroyed" : "hidden");
    this.joined = true;
  }

  /** Tells the game of each touched slot whose value is really another. */
  #reportChanges(delta: Delta): void {
    for (const [copy, slots] of delta.before) {
      const entity = this.wrap(copy);
      for (const [slot, previous] of slots) {
        const value = copy.shown(slot);
        if (!same(value, previous)) this.on.change.emit(entity, this.#contract.slots.at(slot).name, value, previous);
      }
    }
  }

  #deliver(report: Report): void {
    const entity = this.wrap(report.copy);
    if (this.entities.get(entity.id) !== entity) return; // It came with a malformed sync, and was never reported.
    switch (report.kind) {
      case "control":
        // A control may have been given and ended within one sync.
        if (report.control === entity.control) this.on.control.emit(entity, report.control);
        break;
      case "correction":
        this.on.correction.emit(entity, report.correction);
        break;
      case "event":
        if (!this.joined) this.#earlyEvents.push(report);
        this.#onEvent.emit(report.name, report.args, entity);
    }
  }
}
