import type { JoinOptions } from "./options.ts";
import type { Welcome } from "./protocol.ts";
import { withStorage } from "./storage.ts";

/** How many seats a tab remembers of one server and room type. Those of rooms that it never returns to make way. */
const MAX_SEATS = 16;

/** Where and how to take a seat back. */
export interface Seat {
  /** The mount that was joined, and where that led. */
  home: string;
  url: string;
  token: string;
  /** The last sync that an earlier page applied. */
  tick?: number;
}

interface Saved extends Seat {
  /** Tells it from the tab's other seats. */
  id: string;
  room: string;
  invite: string | undefined;
  spectator: boolean;
  /** The options that found the room. Other ones ask for another room. */
  wish: string;
  /** Whether the room was asked for by its id or invite. */
  named: boolean;
  /** Whether the page that held the seat has gone. */
  free: boolean;
}

/**
 * Carries one join's seat over a page refresh, in a list in sessionStorage. A duplicated tab gets a copy
 * of that storage, so a seat is marked free only as its page goes away. With no storage, a refresh joins anew.
 */
export class SeatStore {
  readonly #key: string;
  readonly #options: JoinOptions;
  readonly #wish: string;
  #held: Saved | undefined;

  constructor(url: string, options: JoinOptions) {
    this.#key = `umpire-seats ${url} ${options.type ?? ""}`;
    this.#options = options;
    this.#wish = JSON.stringify([!!options.create, Object.entries(options.filter ?? {}).sort()]);
  }

  /** Claims a seat that an earlier page left, if there is one that the options ask for. */
  take(): Seat | undefined {
    const { room, invite, spectate } = this.#options;
    // A tab that the browser discarded had no pagehide.
    const discarded = (globalThis.document as { wasDiscarded?: boolean } | undefined)?.wasDiscarded;
    // The server decides what an invite means. This only finds a code that it gave in what the player typed or pasted.
    const typed = invite
      ?.normalize("NFKC")
      .toUpperCase()
      .replace(/[^A-Z\d]/g, "");
    const asked = (saved: Saved) =>
      room ? room === saved.room : invite ? saved.invite && typed?.includes(saved.invite) : this.#wish === saved.wish;
    const seats = this.#read().filter(
      (saved) => (saved.free || discarded) && saved.spectator === !!spectate && asked(saved),
    );
    // A seat that was named is left, if possible, for the join that names it again.
    this.#hold(seats.find((saved) => !saved.named) ?? seats.pop());
    return this.#held;
  }

  /** Claims the seat that this page released, as it is now: another page may have resumed it. */
  reclaim(): Seat | undefined {
    this.#hold(this.#read().find((saved) => saved.id === this.#held?.id));
    return this.#held;
  }

  save(seat: Seat, { room, invite, player }: Welcome): void {
    const { spectate, room: byId, invite: byInvite } = this.#options;
    const found = { spectator: !!spectate, wish: this.#wish, named: !!(byId || byInvite) };
    this.#hold({ ...found, ...seat, id: `${room} ${player}`, room, invite, tick: 0, free: false });
  }

  /** Leaves the seat for another page or another join. */
  release(tick = this.#held?.tick): void {
    if (this.#held) this.#write(Object.assign(this.#held, { free: true, tick }));
  }

  /** Forgets the seat, unless it was released. */
  clear(): void {
    if (this.#held && !this.#held.free) this.#write();
    this.#held = undefined;
  }

  #hold(saved: Saved | undefined): void {
    this.#held = saved;
    if (saved) this.#write(Object.assign(saved, { free: false }));
  }

  #read(): Saved[] {
    return withStorage((storage) => JSON.parse(storage.getItem(this.#key) ?? "[]") as Saved[]) ?? [];
  }

  /** Replaces the held seat's entry, or with nothing removes it. */
  #write(...entry: Saved[]): void {
    const seats = this.#read();
    const at = seats.findIndex((saved) => saved.id === this.#held?.id);
    seats.splice(at < 0 ? seats.length : at, 1, ...entry);
    withStorage((storage) => storage.setItem(this.#key, JSON.stringify(seats.slice(-MAX_SEATS))));
  }
}
