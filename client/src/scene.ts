import { type Agenda, type News, tellAll } from "./agenda.ts";
import type { Contract } from "./contract.ts";
import type { Control, Correction } from "./control.ts";
import { type Copy, ownershipIn } from "./copy.ts";
import type { Delta, Report } from "./delta.ts";
import type { Effect } from "./effect.ts";
import { Entity } from "./entity.ts";
import { guarded, Listeners, Mailbox, type Unsubscribe } from "./listeners.ts";
import { SLOT_PLAYER, SLOT_TELEPORTS } from "./protocol.ts";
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
    effect: new Listeners<[Effect]>(),
    correction: new Listeners<[Entity, Correction]>(),
  };
  readonly agenda: Agenda;
  /** Whether any sync has been reported. */
  joined = false;

  readonly #contract: Contract;
  readonly #requests: Requests;
  readonly #ours: number[];
  readonly #wrappers = new WeakMap<Copy, Entity>();
  readonly #onAdd = new Listeners<[Entity]>();
  readonly #events = new Map<string, Mailbox<[args: unknown, entity: Entity]>>();
  /** Entities that are in the maps, but that the add listeners have not yet been told of. */
  readonly #unannounced = new Set<Copy>();

  constructor(contract: Contract, requests: Requests, agenda: Agenda, ours: [player: number, room: number]) {
    this.agenda = agenda;
    this.#ours = ours;
    this.#contract = contract;
    this.#requests = requests;
    requests.onWrite.add((delta) => this.#showWrite(delta));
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

  /** Returns the listeners for an event. */
  event(name: string): Mailbox<[args: unknown, entity: Entity]> {
    const mailbox = this.#events.get(name) ?? new Mailbox();
    this.#events.set(name, mailbox);
    return mailbox;
  }

  /**
   * Takes a sync: adds, changes, reports and then removals. Until those, an entity can be looked up.
   * What happened to an entity that is drawn in the past waits for that moment, unless `atOnce` is set or the sync is early.
   */
  report(delta: Delta, time: number, atOnce: boolean): void {
    const { waiting } = this.agenda;
    const older = waiting.length;
    // What this client moves is drawn in a new place at once, so what is in view there must not wait either,
    // even if an earlier sync brought it.
    const placed =
      delta.added.some((copy) => copy.driver) ||
      [...delta.touched].some(([copy, slots]) => copy.driver && slots.has(SLOT_TELEPORTS));
    for (const copy of delta.added) {
      const entity = this.wrap(copy);
      copy.told = [...copy.values];
      const show = () => {
        this.entities.set(copy.id, entity);
        if (entity.player) this.players.set(copy.id, entity);
        this.#unannounced.add(copy);
      };
      const tell = () => {
        this.#unannounced.delete(copy);
        this.#onAdd.emit(entity);
      };
      waiting.push({ copy, time, show, tell, enters: true });
    }
    for (const news of this.#changes(delta, time)) waiting.push(news);
    for (const report of delta.reports) waiting.push({ copy: report.copy, time, tell: () => this.#deliver(report) });
    const forget = (copy: Copy) => {
      copy.detach();
      this.entities.delete(copy.id);
      this.players.delete(copy.id);
    };
    const emit = (copy: Copy) => this.on.remove.emit(this.wrap(copy), copy.destroyed ? "destroyed" : "hidden");
    for (const stage of [forget, emit]) {
      // A player goes with what they own, so that an entity's owner can be looked up for as long as it is drawn.
      for (const copy of delta.removed)
        waiting.push({ copy, time, tell: () => stage(copy), late: copy.values[SLOT_PLAYER] });
    }
    if (delta.early) for (const news of waiting.slice(older)) news.urgent = true;
    this.agenda.hurry(
      ({ copy, late, urgent, enters }) =>
        atOnce || urgent || (placed && enters) || !(late || copy.track) || this.isOurs(copy),
    );
    this.joined = true;
  }

  /** Whether it is the room, this player, or something that they predict, own, or owned until this sync. */
  isOurs({ id, told, values, driver }: Copy): boolean {
    const [player, room] = this.#ours;
    return (
      !!driver ||
      id === player ||
      id === room ||
      ownershipIn(told)?.player === player ||
      ownershipIn(values)?.player === player
    );
  }

  /** Shows this client's own write at once. Older values of its slot that still wait would undo it. */
  #showWrite(delta: Delta): void {
    const { agenda } = this;
    agenda.waiting = agenda.waiting.filter(({ copy, slot }) => !delta.touched.get(copy)?.has(slot as number));
    tellAll(this.#changes(delta, 0));
  }

  /** Returns the news of each touched slot. The game is told of those whose value is really another. */
  #changes(delta: Delta, time: number): News[] {
    const changes: News[] = [];
    for (const [copy, slots] of delta.touched) {
      for (const slot of slots) {
        const next = copy.writes?.get(slot)?.value ?? copy.values[slot];
        let previous: unknown;
        const show = () => {
          previous = copy.shown(slot);
          copy.told[slot] = next;
        };
        const tell = () => {
          const value = copy.shown(slot);
          const { name } = this.#contract.slots.at(slot);
          if (!same(value, previous)) this.on.change.emit(this.wrap(copy), name, value, previous);
        };
        changes.push({ copy, time, slot, next, show, tell });
      }
    }
    return changes;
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
        // The server bounds the first sync's events, and no game could have listened for them.
        this.event(report.name).post([report.args, entity], !this.joined);
    }
  }
}
