import type { JoinOptions } from "./options.ts";
import { onPage } from "./page.ts";
import type { Welcome } from "./protocol.ts";
import { withStorage } from "./storage.ts";

/** Where and how to take a seat back. */
export interface Seat {
  url: string;
  token: string;
  /** The last sync that an earlier page applied. */
  tick?: number;
}

interface Saved extends Seat {
  room: string;
  invite: string | undefined;
  spectator: boolean;
  /** The options that found the room. Other ones ask for another room. */
  wish: string;
  /** Whether the page that held the seat has gone. */
  free: boolean;
}

/**
 * Carries a seat over a page refresh, in sessionStorage. A duplicated tab gets a copy
 * of that storage, so a seat is marked free only as its page goes away. With no storage, a refresh joins anew.
 */
export class SeatStore {
  readonly #key: string;
  readonly #options: JoinOptions;
  readonly #wish: string;
  readonly #applied: () => number | undefined;
  #held: Saved | undefined;

  /** It follows the page until the signal aborts. */
  constructor(url: string, options: JoinOptions, signal: AbortSignal, applied: () => number | undefined) {
    this.#applied = applied;
    this.#key = `umpire ${url} ${options.type ?? ""}`;
    this.#options = options;
    this.#wish = JSON.stringify([!!options.create, Object.entries(options.filter ?? {}).sort()]);
    onPage("pagehide", signal, () => this.#write(true));
    onPage("pageshow", signal, () => this.#write(false));
  }

  /** Claims the seat that an earlier page left, if it is the one that the options ask for. */
  take(): Seat | undefined {
    const { room, invite, spectate } = this.#options;
    const saved = withStorage((storage) => JSON.parse(storage.getItem(this.#key) ?? "null") as Saved | null);
    // A tab that the browser discarded had no pagehide.
    const discarded = (globalThis.document as { wasDiscarded?: boolean } | undefined)?.wasDiscarded;
    if (!saved || !(saved.free || discarded) || saved.spectator !== !!spectate) return undefined;
    if (room ? room !== saved.room : invite ? invite !== saved.invite : this.#wish !== saved.wish) return undefined;
    this.#held = saved;
    this.#write(false);
    return saved;
  }

  save(seat: Seat, { room, invite }: Welcome): void {
    this.#held = { ...seat, room, invite, spectator: !!this.#options.spectate, wish: this.#wish, free: false };
    this.#write(false);
  }

  clear(): void {
    if (this.#held) withStorage((storage) => storage.removeItem(this.#key));
    this.#held = undefined;
  }

  #write(free: boolean): void {
    const saved = { ...this.#held, free, tick: this.#applied() ?? this.#held?.tick };
    if (this.#held) withStorage((storage) => storage.setItem(this.#key, JSON.stringify(saved)));
  }
}
