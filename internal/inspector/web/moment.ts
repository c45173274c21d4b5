// A recording at one tick: the room as the server had it, beside what one player saw.
import { type Plan, request } from "./api.ts";
import { buttons, byId, options, table, write } from "./dom.ts";
import { clip } from "./format.ts";
import { RoomMap } from "./map.ts";
import { clock, type Mark, type Overview, query, type Scene } from "./recorded.ts";
import { showValues } from "./room.ts";
import { Scenery } from "./scenery.ts";

export class MomentView {
  readonly #truth = new RoomMap(byId<HTMLCanvasElement>("truth"), (entity) => this.#choose(entity, false));
  readonly #seen = new RoomMap(byId<HTMLCanvasElement>("seen"), (entity) => this.#choose(entity, true));
  readonly #viewers = byId<HTMLSelectElement>("seen-by");
  readonly #changed: () => void;
  #viewer = "";
  #entity = "";
  /** Whether the entity's values are those that the viewer had. */
  #asSeen = false;
  #followed = "";

  constructor(changed: () => void) {
    this.#changed = changed;
    this.#viewers.onchange = () => {
      this.#viewer = this.#viewers.value;
      changed();
    };
    byId("fit-truth").onclick = () => {
      this.#truth.fit();
      this.#seen.fit();
      changed();
    };
    byId("room-values").onclick = () => this.#choose("", this.#asSeen);
  }

  /** Begins another recording. */
  open(overview: Overview, level: Plan): void {
    this.#viewer = this.#entity = this.#followed = "";
    for (const map of [this.#truth, this.#seen]) {
      [map.scenery, map.down] = [new Scenery(level), overview.down];
      map.fit();
    }
  }

  /** Turns to a mark's player and entity. */
  turnTo({ player, entity = "none", move }: Mark): void {
    this.#viewer = player;
    this.#entity = this.#followed = entity === "none" ? player : entity;
    this.#asSeen = false;
    if (move) this.#truth.closeIn(move.from, [move.claimed, move.allowed]);
    else this.#truth.fit();
  }

  /** Shows the whole room again, since what was close soon moves away. */
  widen(): void {
    this.#truth.fit();
  }

  /** Fetches a tick, and returns a function that shows it. A mark of that tick says what its player was drawing. */
  async fetch(path: string, { tickRate, roomEntity }: Overview, tick: number, mark?: Mark): Promise<() => void> {
    const [viewer, entity] = [this.#viewer, this.#entity || roomEntity];
    const theirs = mark?.player === viewer ? mark : undefined;
    const drawn = Math.min(theirs?.drawn || tick, tick);
    const [truth, seen] = await Promise.all([
      request<Scene>(`${path}/scene?${query({ tick, entity, trail: this.#followed })}`),
      request<Scene>(`${path}/scene?${query({ tick: drawn, entity, viewer })}`),
    ]);
    return () => {
      const names = new Map(Object.entries({ ...seen.seats, ...truth.seats }));
      const labels = [...names].map(([id, name]): [string, string] => [id, `${clip(name, 16)} (${id})`]);
      if (viewer && !names.has(viewer)) labels.push([viewer, `${viewer}, who is not here`]);
      options(this.#viewers, [["", "Choose a player"], ...labels], viewer);

      this.#truth.claim = { trail: truth.trail ?? [], move: mark?.move };
      this.#truth.show(truth.markers ?? [], names, entity);
      const all = truth.markers?.length ?? 0;
      const some = all < truth.placed ? ` · ${all} of ${truth.placed} entities` : "";
      write(byId("truth-note"), `tick ${truth.tick}${some}`);

      const markers = seen.markers ?? [];
      this.#seen.show(markers, names, entity);
      const sent = `${markers.filter((marker) => !marker.unsent).length} of ${markers.length} sent`;
      const behind = theirs?.drawn
        ? `${Math.round((1000 * (tick - drawn)) / tickRate)} ms behind`
        : `tick ${seen.tick}`;
      write(byId("seen-note"), viewer ? `${behind} · ${sent}` : "");

      const { focus } = this.#asSeen ? seen : truth;
      const whose = focus ? (this.#asSeen && viewer ? "as they had it" : "on the server") : "not there";
      write(byId("values-note"), `${entity === roomEntity ? "the room" : entity} · ${whose}`);
      showValues(byId("values"), focus ?? []);

      const events = (seen.events ?? []).map((event, place) => ({ ...event, place }));
      write(byId("events-note"), `${viewer ? "that they were sent" : "of everyone"} in the 2 s before`);
      table(byId("events"), events, (event) => event.place, {
        Time: (event) => [clock(event.tick / tickRate, 2), "dim"],
        Event: (event) => event.name,
        On: (event) => buttons({ [event.entity]: () => this.#choose(event.entity, true) }),
        Value: (event) => [event.text, "prose"],
      });
    };
  }

  #choose(entity: string, asSeen: boolean): void {
    [this.#entity, this.#asSeen] = [entity, asSeen];
    this.#changed();
  }
}
