import type { JoinOptions } from "./options.ts";
import type { Progress, Welcome } from "./protocol.ts";
import { withStorage } from "./storage.ts";

/** How many seats a tab remembers of one server and room type. Those of rooms that it never returns to make way. */
const MAX_SEATS = 16;
/** Tells this page from the earlier ones of its tab. */
const PAGE = Math.random();

/** Where and how to take a seat back. */
export interface Seat {
  /** Where the join led. */
  url: string;
  token: string;
  /** The last sync that an earlier page applied. */
  progress?: Progress;
}

interface Saved extends Seat {
  /** Tells it from the tab's other seats. */
  id: string;
  room: string;
  invite: string | undefined;
  spectator: boolean;
  /** Whether it was taken with no token. A player who has signed in since then needs another. */
  guest: boolean;
  /** The options that found the room. Other ones ask for another room. */
  wish: string;
  /** The id or invite that the room was asked for by, as it was typed. */
  name: string | undefined;
  /** The page that holds the seat, or 0 once that has gone. */
  holder: number;
}

/** Returns what counts in an invite, so that a code which is typed again in another way still finds its seat. */
function letters(typed: string): string {
  const upper = typed.normalize("NFKC").toUpperCase();
  return upper.replace(/[\W_]/g, "").replace(/O/g, "0").replace(/[IL]/g, "1");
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
    // A tab that the browser discarded had no pagehide.
    const discarded = (globalThis.document as { wasDiscarded?: boolean } | undefined)?.wasDiscarded;
    const seats = this.#read().filter(
      (saved) => (!saved.holder || (discarded && saved.holder !== PAGE)) && this.#asksFor(saved),
    );
    // A seat that was named is left, if possible, for the join that names it again.
    this.#hold(seats.find((saved) => !saved.name) ?? seats.pop());
    return this.#held;
  }

  /** Claims the seat that this page released, as it is now: another page may have resumed it. */
  reclaim(): Seat | undefined {
    this.#hold(this.#read().find((saved) => saved.id === this.#held?.id));
    return this.#held;
  }

  save(seat: Seat, { room, invite, player }: Welcome): void {
    const { spectate, token, room: byId, invite: byInvite } = this.#options;
    const found = {
      spectator: !!spectate,
      guest: this.#held?.guest ?? !token,
      wish: this.#wish,
      name: byId || byInvite,
    };
    this.#hold({ ...found, ...seat, id: `${room} ${player}`, room, invite, progress: { tick: 0 }, holder: PAGE });
  }

  /** Leaves the seat for another page or another join. */
  release(progress = this.#held?.progress): void {
    if (this.#held) this.#write(Object.assign(this.#held, { holder: 0, progress }));
  }

  /** Forgets the seat, unless it was released. */
  clear(): void {
    if (this.#held?.holder) this.#write();
    this.#held = undefined;
  }

  #asksFor(saved: Saved): boolean {
    const { room, invite, create, spectate, token } = this.#options;
    const name = room || invite;
    if (saved.spectator !== !!spectate || (saved.guest && token)) return false;
    // What the server once took for this room's name still is, whatever its rules.
    if (name)
      return (
        name === saved.name ||
        (room ? room === saved.room : !!saved.invite && letters(name).includes(letters(saved.invite)))
      );
    // An empty name is for the server to refuse.
    return (create || (room ?? invite) !== "") && this.#wish === saved.wish;
  }

  #hold(saved: Saved | undefined): void {
    this.#held = saved;
    if (saved) this.#write(Object.assign(saved, { holder: PAGE }));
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
