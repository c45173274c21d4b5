import { type Marker, type Plan, type Player, type Room, request, type Value } from "./api.ts";
import { bars, buttons, byId, type Cell, each, figures, make, options, table, write } from "./dom.ts";
import { age, byteRate, clip, duration, nameOf, per, Recent, suspicion, traffic } from "./format.ts";
import { RoomMap } from "./map.ts";
import { actionsOn, badge, stateOf } from "./players.ts";
import { Scenery } from "./scenery.ts";

/** Seconds between changes of the figures, which would be unreadable at the map's pace. */
const CALM = 0.5;

/** Shows one room after another. */
export class RoomView {
  readonly #map = new RoomMap(byId<HTMLCanvasElement>("map"), (entity) => this.#choose(entity));
  readonly #viewer = byId<HTMLSelectElement>("viewer");
  #id = "";
  #entity = "";
  /** The path of the level that the map has, or "". */
  #level = "";
  #recent = new Recent<Room>();
  #figuredAt = Number.NEGATIVE_INFINITY;

  constructor() {
    byId("fit").onclick = () => this.#map.fit();
  }

  async refresh(id: string): Promise<void> {
    if (id !== this.#id) {
      [this.#id, this.#entity, this.#recent] = [id, "", new Recent()];
      this.#figuredAt = Number.NEGATIVE_INFINITY;
      this.#map.fit();
      this.#viewer.value = "";
      byId("room").hidden = true;
    }
    const asked = this.#entity;
    const viewer = this.#viewer.value;
    const room = await request<Room>(`rooms/${encodeURIComponent(id)}?entity=${asked}&viewer=${viewer}`);
    await this.#fetchLevel(room);
    const before = this.#recent.add(room);
    const names = new Map(room.players?.map((player) => [player.entity, nameOf(player)]));
    const markers = room.markers ?? [];
    byId("room").hidden = false;
    this.#entity ||= room.room;
    this.#listViewers(names);
    this.#map.volumes = room.volumes ?? [];
    this.#map.viewer = names.has(viewer) ? { entity: viewer, eyes: room.eyes ?? [] } : undefined;
    this.#map.show(markers, names, this.#entity);
    const omitted = this.#map.scenery?.omitted;
    const notes = [
      this.#map.viewer && countSent(markers),
      markers.length < room.placed && `${markers.length} of ${room.placed} entities`,
      omitted && `${omitted} of the level's colliders are not drawn`,
    ];
    write(byId("map-note"), notes.filter(Boolean).join(" · "));
    if (asked === this.#entity) this.#showEntity(room, names);
    if (room.seconds < this.#figuredAt + CALM) return;
    this.#figuredAt = room.seconds;
    this.#showCosts(room, before);
    this.#showPlayers(id, room.players ?? []);
    this.#showRefusals(room, names);
  }

  #listViewers(names: Map<string, string>): void {
    const labels = [...names].map(([id, name]): [string, string] => [id, `Sent to ${clip(name, 16)} (${id})`]);
    options(this.#viewer, [["", "Everything"], ...labels], this.#viewer.value);
  }

  async #fetchLevel({ level, down }: Room): Promise<void> {
    const path = level ? `levels/${level}?down=${down}` : "";
    this.#map.down = down;
    if (path === this.#level) return;
    this.#map.scenery = path ? new Scenery(await request<Plan>(path)) : undefined;
    this.#level = path;
  }

  #choose(entity: string): void {
    this.#entity = entity;
    byId("components").scrollIntoView({ block: "nearest" });
  }

  #link(entity: string): Cell {
    return entity === "none" ? () => {} : buttons({ [entity]: () => this.#choose(entity) });
  }

  #showEntity(room: Room, names: Map<string, string>): void {
    const entity = this.#entity;
    const what = entity === room.room ? "the room" : names.get(entity);
    write(
      byId("entity-name"),
      [entity, ...(what ? [clip(what, 24)] : []), ...(room.focus ? [] : ["gone"])].join(" · "),
    );
    each(
      byId("unplaced"),
      [room.room, ...(room.unplaced ?? [])],
      (id) => id,
      () => make("button"),
      (chip, id) => {
        write(chip, id === room.room ? "Room" : id, id === entity ? "chosen" : "");
        chip.onclick = () => this.#choose(id);
      },
    );
    showValues(byId("components"), room.focus ?? []);
  }

  #showCosts(room: Room, before: Room): void {
    const [ticks, seconds] = [room.tick - before.tick, room.seconds - before.seconds];
    figures(byId("room-figures"), {
      Entities: `${room.entities}`,
      "Ticks a second": per(ticks, seconds).toFixed(0),
      Tick: duration(per(room.tickSeconds - before.tickSeconds, ticks)),
      Slowest: duration(Math.max(...this.#recent.samples.map((sample) => sample.slowestSeconds))),
      ...traffic(room, before),
    });

    const spent = new Map(before.systems?.map((system) => [system.name, system.seconds]));
    const systems = ticks ? (room.systems ?? []) : [];
    bars(
      byId("systems"),
      systems.map(({ name, seconds }) => [name, per(seconds - (spent.get(name) ?? 0), ticks)]),
      duration,
    );

    const rate = (name: string) => per(room.bytes[name] - before.bytes[name], seconds);
    const sent = Object.keys(room.bytes).filter((name) => room.bytes[name] > 0);
    const rates = sent.map((name): [string, number] => [name, rate(name)]).sort((a, b) => b[1] - a[1]);
    const rest = per(room.bytesOut - before.bytesOut, seconds) - rates.reduce((sum, [, amount]) => sum + amount, 0);
    bars(byId("bytes"), rest > 0 ? [...rates, ["(everything else)", rest]] : rates, byteRate);
  }

  #showPlayers(room: string, players: Player[]): void {
    table(byId("players"), players, (player) => player.key, {
      Player: (player) => badge(player.entity, nameOf(player)),
      Account: (player) => [player.user, "dim"],
      Entity: (player) => this.#link(player.entity),
      State: stateOf,
      "#Team": (player) => (player.team ? `${player.team}` : ""),
      "#Round trip": ({ roundTripMs: ms }) => [`${ms.toFixed(0)} ms`, ms > 250 ? "warn" : ""],
      "#Backlog": (player) => `${player.backlogMs.toFixed(0)} ms`,
      "#Suspicion": (player) => suspicion(player.suspicion),
      "": (player) => actionsOn(room, player),
    });
  }

  #showRefusals(room: Room, names: Map<string, string>): void {
    table(byId("refusals"), room.refusals ?? [], (refusal) => refusal.serial, {
      "#Age": (refusal) => [age(room.seconds - refusal.seconds), "dim"],
      "#Tick": (refusal) => [`${refusal.tick}`, "dim"],
      Player: (refusal) => badge(refusal.player, nameOf(refusal), names.has(refusal.player) ? "" : " (left)"),
      Account: (refusal) => [refusal.user, "dim"],
      Entity: (refusal) => this.#link(refusal.entity),
      Rule: ({ rule, excused }) => (excused ? [`${rule} (excused)`, "dim"] : [rule, "bad"]),
      Why: ({ claimed, allowed, detail }) => {
        const amounts = claimed === "0" && allowed === "0" ? "" : `claimed ${claimed}, allowed ${allowed}`;
        return [[detail, amounts].filter(Boolean).join(": "), "prose"];
      },
      "#Times": (refusal) => `${refusal.count}`,
    });
  }
}

function countSent(markers: Marker[]): string {
  const share = (some: Marker[]) => `${some.filter((marker) => !marker.unsent).length} of ${some.length}`;
  const hidden = markers.filter((marker) => marker.hidden);
  return `${share(markers)} sent${hidden.length ? `, and ${share(hidden)} hidden ones` : ""}`;
}

export function showValues(parent: Element, values: Value[]): void {
  const create = () => make("div", "value", make("b"), make("bdi"), make("div"));
  each(
    parent,
    values,
    (_, index) => index,
    create,
    ({ children }, value) => {
      write(children[0], value.name);
      write(children[1], value.text ?? "");
      showValues(children[2], value.parts ?? []);
    },
  );
}
