import type { JoinOptions } from "../options.ts";
import type { Room } from "../room.ts";

/** The room that the player chose with a button, in place of the one in the page's options. */
export type Destination = Pick<JoinOptions, "room" | "invite" | "create" | "private">;

/** It is kept in the page's history entry, which outlasts a reload even where storage is blocked. */
const KEY = "umpireDestination";

interface Saved {
  destination: Destination;
  /**
   * What the page's other joins asked for. The destination is for the first join that is none of them. It cannot be
   * kept by what its own join asked for, which changes when a page puts the room's invite in its address.
   */
  others: string[];
}

/** The page's joins, oldest first. One whose room has closed stays until another of its type and filter is in. */
let routes: Route[] = [];

/** Where one of a page's joins goes: where its options say, unless the player chose otherwise before a reload. */
export class Route {
  readonly #options: JoinOptions;
  readonly #asks: string;
  #destination: Destination | undefined;
  #room: Pick<Room, "type" | "status"> | undefined;

  constructor(options: JoinOptions) {
    const { type, filter, spectate, room, invite } = options;
    this.#options = options;
    this.#asks = JSON.stringify({ type, filter, spectate, room, invite });
    // Generated joins add their type themselves, so two may ask alike. Their order tells them apart.
    const saved: Saved | undefined = history.state?.[KEY];
    const alike = (all: string[]) => all.filter((asks) => asks === this.#asks).length;
    if (saved && alike(routes.map((route) => route.#asks)) >= alike(saved.others))
      this.#destination = saved.destination;
    routes.push(this);
  }

  /** The options to join with. */
  get options(): JoinOptions {
    if (!this.#destination) return this.#options;
    return { ...this.#options, room: undefined, invite: undefined, ...this.#destination };
  }

  /** Whether the page asked for one room, which may be a party's. */
  get named(): boolean {
    return isNamed(this.#options);
  }

  /** A room like the one that was asked for, but not that one. */
  get anew(): Destination {
    return { create: this.options.create, private: this.options.private };
  }

  /** Sends this join somewhere, at its next try or when the page makes it again. */
  lead(destination: Destination): void {
    const at = routes.indexOf(this);
    const others = routes.filter((route, i) => i < at || route.#asks !== this.#asks).map((route) => route.#asks);
    this.#destination = destination;
    save({ destination, others });
    // A page that starts afresh in place joins its closed rooms again, as if it had reloaded.
    routes = routes.filter((route) => route.#room?.status !== "closed");
  }

  arrived(room: Pick<Room, "type" | "status">): void {
    if (this.#destination) save(undefined);
    const filterOf = (route: Route) => JSON.stringify(route.#options.filter);
    const replaced = (route: Route) =>
      route.#room?.status === "closed" && route.#room.type === room.type && filterOf(route) === filterOf(this);
    routes = routes.filter((route) => !replaced(route));
    this.#room = room;
  }

  /** Forgets a join that never arrived. */
  abandon(): void {
    if (!this.#room) routes = routes.filter((route) => route !== this);
  }
}

export function isNamed({ room, invite }: Destination): boolean {
  return typeof (room ?? invite) === "string";
}

function save(saved: Saved | undefined): void {
  history.replaceState({ ...history.state, [KEY]: saved }, "");
}
