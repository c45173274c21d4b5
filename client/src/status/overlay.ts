import type { UmpireError } from "../errors.ts";
import type { JoinOptions } from "../options.ts";
import type { Notice } from "../protocol.ts";
import type { Room } from "../room.ts";
import { type Destination, setDestination, withDestination } from "./destination.ts";
import { accepted, reloadStale } from "./reload.ts";
import { backOff, isReady, MAX_TRIES } from "./restart.ts";
import { type Button, View } from "./view.ts";
import { describe, english, type Words } from "./words.ts";

/** A drain may last an hour, and the warning covers part of the game. */
const DRAIN_SHOWN_MS = 10_000;
/** Endings after which the room is not there, or will not have the player. */
const NO_WAY_BACK = ["room-closed", "room-failed", "shutdown", "banned"];
/** Endings of a page that was away. */
const DROPPED = ["lost", "expired"];

/** What the overlay uses of a room, whatever its schema. */
export type Watched = Pick<Room, "id" | "invite" | "url" | "status" | "stalled" | "onStatus" | "onStall" | "onNotice">;

/** How the overlay differs from the usual one. */
export interface StatusOptions {
  /** Words in place of the English ones. An empty one hides that state. */
  words?: Words | undefined;
  /** An element to lay warnings out in. By default they float at the top of the window. */
  parent?: Element | undefined;
  /** Starts the game afresh after a room has ended, by calling `withStatus` again. The default reloads the page. */
  again?: (() => void) | undefined;
}

/** Decides what a player is told, and offered, from one join to the end of its room. @internal */
export class Overlay {
  readonly #view: View;
  readonly #words: typeof english;
  readonly #again: () => void;
  readonly #removed = new AbortController();
  /** What happens next if the player does nothing. */
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor({ words, parent, again = () => location.reload() }: StatusOptions) {
    this.#view = new View(parent);
    this.#words = { ...english, ...words };
    this.#again = again;
  }

  remove(): void {
    clearTimeout(this.#timer);
    this.#removed.abort();
    this.#view.remove();
  }

  /** Joins, as often as the player asks or a restarting server needs. */
  async join<R extends Watched>(join: (options: JoinOptions) => Promise<R>, options: JoinOptions): Promise<R> {
    /** Tries since a server said that it is stopping. */
    let waits = 0;
    for (;;) {
      if (!waits) this.#view.warn("joining", this.#words.joining);
      const asked = withDestination(options);
      try {
        const room = await join(asked);
        accepted();
        setDestination(undefined);
        this.#watch(room);
        return room;
      } catch (cause) {
        const code = ownCode(cause);
        if (this.#removed.signal.aborted) throw cause;
        if (code === undefined || code === "invalid") {
          this.#view.end(describe(cause, this.#words), [[this.#words.reload, () => location.reload()]]);
          throw cause; // A bug of the page's, which another try would not mend.
        }
        console.error(cause);
        const restarting = code === "shutdown" || (waits > 0 && code === "unreachable");
        waits = restarting && waits < MAX_TRIES ? waits + 1 : 0;
        await this.#awaitRetry(cause, asked, waits);
      }
    }
  }

  /** Says why a join failed. It resolves when it is time for another, and rejects if the overlay has gone. */
  #awaitRetry(error: unknown, asked: Destination, waits: number): Promise<void> {
    return new Promise((retry, reject) => {
      const elsewhere = () => {
        setDestination({});
        retry();
      };
      const buttons: Button[] = [[this.#words.retry, () => retry()]];
      if (typeof (asked.room ?? asked.invite) === "string") buttons.push([this.#words.another, elsewhere]);
      if (ownCode(error) === "not-found") buttons.reverse();
      this.#removed.signal.onabort = () => reject(error);

      if (waits) {
        this.#view.end([this.#words.restarting], []);
        this.#timer = setTimeout(retry, backOff(waits - 1));
      } else if (ownCode(error) === "incompatible") this.#outdated();
      else this.#view.end(describe(error, this.#words), buttons);
    });
  }

  #watch(room: Watched): void {
    let draining = false;
    let drainShown = false;
    /** Whether the Back button brought the page back, and it has not been connected since. */
    let returned = false;
    const warn = () => {
      if (room.status === "closed") return;
      const state = room.status === "reconnecting" ? room.status : room.stalled ? "stalled" : drainShown && "drain";
      this.#view.warn(state || "", state ? this.#words[state] : "");
    };
    const showDrain = (shown: boolean) => {
      drainShown = shown;
      warn();
    };
    warn();
    room.onStall(warn);
    const onNotice = ({ kind }: Notice) => {
      if (kind !== "drain" || draining) return;
      draining = true;
      showDrain(true);
      this.#timer = setTimeout(showDrain, DRAIN_SHOWN_MS, false);
    };
    room.onNotice(onNotice, { peek: true });
    const onShow = ({ persisted }: PageTransitionEvent) => {
      returned = persisted;
    };
    addEventListener("pageshow", onShow, { signal: this.#removed.signal });
    room.onStatus((status, error) => {
      if (this.#removed.signal.aborted) return;
      if (status === "connected") returned = false;
      const code = ownCode(error) ?? "";
      if (status !== "closed") warn();
      else if (code === "left") this.remove();
      else if (code === "incompatible") this.#outdated();
      else if (code === "shutdown" || (draining && error?.code === "room-closed")) this.#awaitServer(room, 0);
      else if (returned && DROPPED.includes(code)) void this.#go(room, wayBack(room));
      else this.#offer(room, error as UmpireError);
    });
  }

  #outdated(): void {
    if (reloadStale()) this.#view.end([this.#words.updating], []);
    else this.#view.end([this.#words.incompatible], [[this.#words.reload, () => location.reload()]]);
  }

  /** Says why a room ended, with the ways on. `why` is what to say if that is no longer the ending itself. */
  #offer(room: Watched, ending: { code: string }, why: unknown = ending): void {
    const buttons: Button[] = [
      [this.#words.back, () => this.#go(room, wayBack(room), ending)],
      [this.#words.another, () => this.#go(room, {}, ending)],
    ];
    this.#view.end(describe(why, this.#words), NO_WAY_BACK.includes(ending.code) ? buttons.slice(1) : buttons);
  }

  /** Starts afresh if the server answers. A reload with no network would leave the browser's own error page. */
  async #go(room: Watched, destination: Destination, ending = { code: "lost" }): Promise<void> {
    this.#view.end([this.#words.joining], []);
    if (await isReady(room.url)) this.#restart(destination);
    else this.#offer(room, ending, { code: "unreachable" });
  }

  /** Starts afresh once a server is ready. The room has gone with the one that stopped. */
  #awaitServer(room: Watched, tries: number): void {
    if (this.#removed.signal.aborted) return;
    if (tries === MAX_TRIES) {
      this.#offer(room, { code: "shutdown" });
      return;
    }
    if (!tries) this.#view.end([this.#words.restarting], []);
    const ask = async () => ((await isReady(room.url)) ? this.#restart({}) : this.#awaitServer(room, tries + 1));
    this.#timer = setTimeout(ask, backOff(tries));
  }

  #restart(destination: Destination): void {
    if (this.#removed.signal.aborted) return;
    setDestination(destination);
    this.#again();
  }
}

/** An invite gets into a private room too. */
function wayBack({ id, invite }: Watched): Destination {
  return invite ? { invite } : { room: id };
}

/** Returns an UmpireError's code, or "" if the game chose it, since the game's may be spelled as one of ours. */
function ownCode(error: unknown): string | undefined {
  const { name, code, forPlayer } = (error ?? {}) as Partial<UmpireError>;
  if (name !== "UmpireError") return undefined;
  return forPlayer ? "" : code;
}
