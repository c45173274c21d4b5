import type { UmpireError } from "../errors.ts";
import { ONWARD, type Onward } from "../follow/onward.ts";
import type { JoinOptions } from "../options.ts";
import type { Notice } from "../protocol.ts";
import type { Room } from "../room.ts";
import { PROGRESS, type Progress } from "../steps/progress.ts";
import { accepted, reloadStale } from "./reload.ts";
import { backOff, isReady, MAX_TRIES } from "./restart.ts";
import { type Destination, isNamed, Route } from "./route.ts";
import { type Button, View } from "./view.ts";
import { describe, english, type Words } from "./words.ts";

/** A drain may last an hour, and the warning covers part of the game. */
const DRAIN_SHOWN_MS = 10_000;
/** Endings after which the room is not there. */
const NO_WAY_BACK = ["room-closed", "room-failed", "shutdown", "moved"];
/** Stands for the "expired" of a seat whose server has gone, which is the only one with words for the player. */
const SERVER_GONE = { code: "shutdown" };
/** Endings of a page that was away. */
const DROPPED = ["lost", "expired"];

/** What the overlay uses of a room, whatever its schema. */
export type Watched = Pick<
  Room,
  "id" | "type" | "invite" | "url" | "status" | "error" | "stalled" | "onStatus" | "onStall" | "onNotice"
>;

/** How the overlay differs from the usual one. */
export interface StatusOptions {
  /** Words in place of the English ones. An empty one hides that state or button. */
  words?: Words | undefined;
  /** An element to lay warnings out in. By default they float at the top of the window. */
  parent?: Element | undefined;
  /** Starts the game afresh after a room has ended, by calling `withStatus` again. The default reloads the page. */
  again?: (() => void) | undefined;
}

/** Decides what a player is told, and offered, from one join to the end of its room. @internal */
export class Overlay {
  /** It is "failed" between two tries at joining. */
  phase: "joining" | "failed" | "playing" | "ended" | "removed" = "joining";
  readonly #view: View;
  readonly #route: Route;
  readonly #words: Omit<typeof english, "errors"> & Words;
  readonly #again: () => void;
  readonly #onPhase: () => void;
  readonly #removed = new AbortController();
  /** Whether it is the one of the page's overlays that speaks, and what it shows or does when it is. */
  #front = false;
  #show = () => {};
  /** What happens next if the player does nothing. */
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    options: JoinOptions,
    { words, parent, again = () => location.reload() }: StatusOptions,
    onPhase: () => void,
  ) {
    this.#view = new View(parent);
    this.#route = new Route(options);
    this.#words = { ...english, errors: {}, ...words };
    this.#again = again;
    this.#onPhase = onPhase;
  }

  setFront(front: boolean): void {
    if (front === this.#front) return;
    this.#front = front;
    if (front) this.#show();
    else this.#view.remove();
  }

  remove(): void {
    clearTimeout(this.#timer);
    this.#removed.abort();
    this.#route.abandon();
    this.setFront(false);
    this.#enter("removed");
  }

  /** Joins, as often as the player asks or a restarting server needs. */
  async join<R extends Watched>(join: (options: JoinOptions) => Promise<R>): Promise<R> {
    /** Tries since a server said that it is stopping. */
    let waits = 0;
    for (;;) {
      if (!waits) this.#warn("joining", this.#words.joining);
      this.#enter("joining");
      try {
        const room = await join({ ...this.#route.options, reload: false });
        accepted();
        this.#route.arrived(room);
        this.#watch(room);
        this.#enter("playing");
        return room;
      } catch (cause) {
        const code = ownCode(cause);
        if (this.#removed.signal.aborted) throw cause;
        this.#enter("failed");
        if (code === undefined || code === "invalid") {
          this.#cover(describe(cause, this.#words), [[this.#words.reload, () => location.reload()]]);
          throw cause; // A bug of the page's, which another try would not mend.
        }
        console.error(cause);
        const restarting = code === "shutdown" || (waits > 0 && code === "unreachable");
        waits = restarting && waits < MAX_TRIES ? waits + 1 : 0;
        await this.#awaitRetry(cause, waits);
      }
    }
  }

  #enter(phase: Overlay["phase"]): void {
    if (this.phase !== "removed") this.phase = phase;
    this.#onPhase();
  }

  #inFront(show: () => void): void {
    this.#show = show;
    if (this.#front) show();
  }

  #warn(state: string, text: string): void {
    this.#inFront(() => this.#view.warn(state, text));
  }

  #cover(lines: [string, string?], buttons: Button[] = []): void {
    const labelled = buttons.filter(([label]) => label);
    this.#inFront(() => this.#view.end(lines, labelled));
  }

  /** Returns the buttons that lead to another room. No private party is sent among strangers without a choice. */
  #elsewhere(error: unknown, go: (destination: Destination) => void): Button[] {
    const { anew, named } = this.#route;
    const { another, anotherPrivate } = this.#words;
    if (isBan(error)) return [];
    if (anew.private) return [[anotherPrivate, () => go(anew)]];
    const any: Button = [another, () => go(anew)];
    return named ? [any, [anotherPrivate, () => go({ create: true, private: true })]] : [any];
  }

  /** Says why a join failed. It resolves when it is time for another, and rejects if the overlay has gone. */
  #awaitRetry(error: unknown, waits: number): Promise<void> {
    return new Promise((retry, reject) => {
      const go = (destination: Destination) => {
        this.#route.lead(destination);
        retry();
      };
      const again: Button = [this.#words.retry, () => retry()];
      const others = isNamed(this.#route.options) ? this.#elsewhere(error, go) : [];
      const buttons = ownCode(error) === "not-found" ? [...others, again] : [again, ...others];
      this.#removed.signal.onabort = () => reject(error);

      if (waits) {
        this.#cover([this.#words.restarting]);
        this.#timer = setTimeout(retry, backOff(waits - 1));
      } else if (ownCode(error) === "incompatible") this.#outdated();
      else this.#cover(describe(error, this.#words), buttons);
    });
  }

  #watch(room: Watched): void {
    let draining = false;
    let drainShown = false;
    /** Whether the Back button brought the page back, and it has not been connected since. */
    let returned = false;
    const steps = (room as { self?: { [PROGRESS]?: Progress } }).self?.[PROGRESS];
    const worst = () => {
      if (room.status === "reconnecting") return room.status;
      if (room.stalled) return "stalled";
      if (drainShown) return "drain";
      return steps?.state === "ready" ? undefined : steps?.state;
    };
    const warn = () => {
      if (room.status === "closed") return;
      const state = worst();
      this.#warn(state ?? "", state ? this.#words[state] : "");
    };
    const showDrain = (shown: boolean) => {
      drainShown = shown;
      warn();
    };
    warn();
    room.onStall(warn);
    steps?.addEventListener("change", warn, { signal: this.#removed.signal });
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
    const ended = (error: UmpireError) => {
      const code = ownCode(error) ?? "";
      if (code === "incompatible") this.#outdated();
      else if (code === "shutdown" || (draining && error.code === "room-closed")) this.#awaitServer(room, 0);
      else if (error.code === "expired" && error.forPlayer) this.#offer(room, SERVER_GONE, [this.#words.restarted]);
      else if (returned && DROPPED.includes(code)) void this.#go(room, this.#wayBack(room), error);
      else this.#offer(room, error);
    };
    const close = (error: unknown) => {
      if (ownCode(error) === "left") this.remove();
      else {
        // A lobby that ends during the match neither covers it nor reloads the page.
        this.#enter("ended");
        this.#inFront(() => ended(error as UmpireError));
      }
    };
    const onward = this.#watchMoves(room, close);
    const onStatus = () => {
      if (this.#removed.signal.aborted) return;
      if (room.status === "connected") returned = false;
      if (room.status === "closed") steps?.removeEventListener("change", warn); // The module outlasts the room.
      if (room.status !== "closed") warn();
      else if (onward?.next) this.#warn("joining", this.#words.joining);
      else close(room.error);
    };
    room.onStatus(onStatus);
    if (room.status === "closed") onStatus();
  }

  /** Goes on to the room that a move leads to. If the old room closes and the move fails, `close` is told why. */
  #watchMoves(room: Watched, close: (error: unknown) => void): Onward | undefined {
    const onward = (room as { [ONWARD]?: Onward })[ONWARD];
    if (!onward) return undefined;
    const live = () => !this.#removed.signal.aborted;
    const failed = (error: unknown) => {
      if (room.status === "closed" && !onward.next) close(ownCode(room.error) === "moved" ? error : room.error);
      else if (ownCode(error) === "incompatible") this.#inFront(() => this.#outdated());
    };
    onward.watcher = (next) =>
      next.then(
        (there) => live() && this.#watch(there),
        (error) => live() && failed(error),
      );
    if (onward.next) onward.watcher(onward.next);
    return onward;
  }

  #outdated(): void {
    if (reloadStale()) this.#cover([this.#words.updating]);
    else this.#cover([this.#words.incompatible], [[this.#words.reload, () => location.reload()]]);
  }

  /** Says why a room ended, or something else in `lines`, with the ways on. */
  #offer(room: Watched, ending: { code: string }, lines = describe(ending, this.#words)): void {
    const go = (destination: Destination) => void this.#go(room, destination, ending);
    const back: Button = [this.#words.back, () => go(this.#wayBack(room))];
    const others = this.#elsewhere(ending, go);
    this.#cover(lines, NO_WAY_BACK.includes(ending.code) || isBan(ending) ? others : [back, ...others]);
  }

  /** An invite gets into a private room too. */
  #wayBack({ id, invite }: Watched): Destination {
    return { ...this.#route.anew, ...(invite ? { invite } : { room: id }) };
  }

  /** Starts afresh if the server answers. A reload with no network would leave the browser's own error page. */
  async #go(room: Watched, destination: Destination, ending: { code: string }): Promise<void> {
    this.#cover([this.#words.joining]);
    if (await isReady(room.url)) this.#restart(destination);
    else this.#offer(room, ending, describe({ code: "unreachable" }, this.#words));
  }

  /** Starts afresh once a server is ready. The room has gone with the one that stopped. */
  #awaitServer(room: Watched, tries: number): void {
    if (this.#removed.signal.aborted) return;
    const ending = { code: "shutdown" };
    if (tries === MAX_TRIES) {
      this.#offer(room, ending);
      return;
    }
    if (!tries) this.#cover([this.#words.restarting]);
    const { anew, named } = this.#route;
    const ask = async () => {
      if (!(await isReady(room.url))) this.#awaitServer(room, tries + 1);
      else if (named && !anew.private) this.#offer(room, ending, [this.#words.restarted]);
      else this.#restart(anew);
    };
    this.#timer = setTimeout(ask, backOff(tries));
  }

  #restart(destination: Destination): void {
    if (this.#removed.signal.aborted) return;
    this.#route.lead(destination);
    this.#again();
  }
}

/** A ban holds in every room, whoever wrote its words. */
function isBan(error: unknown): boolean {
  return (error as { code?: string }).code === "banned";
}

/** Returns an UmpireError's code, or "" if the game chose it, since the game's may be spelled as one of ours. */
function ownCode(error: unknown): string | undefined {
  const { name, code, forPlayer } = (error ?? {}) as Partial<UmpireError>;
  if (name !== "UmpireError") return undefined;
  return forPlayer ? "" : code;
}
