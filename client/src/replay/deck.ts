import { UmpireError } from "../index.ts";
import { GENERATION } from "../reader.ts";
import type { Room } from "../room.ts";
import type { Session } from "../session.ts";
import type { Cue, Feed } from "./feed.ts";
import type { Replay, ReplayPlayer } from "./types.ts";

const SLOWEST = 0.05;
const FASTEST = 16;
/** Seconds of real time to hold syncs for. */
const AHEAD = 2;
/** The most seconds that one update plays, so that a hidden tab pauses. */
const LONGEST_FRAME = 0.25;

/** What the welcome says of the replay. */
interface Extent {
  from: number;
  to: number;
  players?: { player: [number, number]; name?: string; bot?: boolean; own?: boolean }[];
}

const within = (x: number, least: number, most: number) => Math.min(Math.max(x, least), most);

function finite(x: number, name: string): number {
  if (!Number.isFinite(x)) throw new UmpireError("invalid", `a replay's ${name} must be a finite number, not ${x}`);
  return x;
}

/** Paces a replay. It owns the session's clock, and lets each sync through when the drawing is about to need it. */
export class Deck implements Replay {
  readonly duration: number;
  readonly players: ReplayPlayer[];
  paused = false;

  readonly #room: Room;
  readonly #session: Session;
  readonly #feed: Feed;
  /** Seconds on the room's clock: where the replay starts and ends, and what is drawn. */
  readonly #start: number;
  readonly #end: number;
  #drawn: number;
  #speed = 1;
  #view = 0;
  #shownView = 0;
  #framedAt: number | undefined;
  #cue: Cue = { serial: 0, tick: 0, view: [0, 0], until: 0 };
  /** The time of the seek that the server has been sent, and whether its syncs have begun. One is under way at a time. */
  #underWay: { to: number; view: number; begun?: boolean } | undefined;
  /** The time of a seek that waits for that one. */
  #next: number | undefined;

  constructor(room: Room, feed: Feed) {
    const { session } = room;
    const extent = (session.welcome as { replay?: Extent }).replay;
    if (!extent) {
      room.leave();
      throw new UmpireError("incompatible", "the server gave a seat instead of a replay");
    }
    this.#room = room;
    this.#session = session;
    this.#feed = feed;
    this.#start = this.#drawn = extent.from / room.tickRate;
    this.#end = extent.to / room.tickRate;
    this.duration = this.#end - this.#start;
    this.players = (extent.players ?? []).map(
      ({ player: [index, generation], name = "", bot = false, own = false }) => {
        return { id: generation * GENERATION + index, name, bot, own };
      },
    );

    feed.played = feed.now();
    feed.onArrival = (serial) => this.#arrive(serial);
    feed.excuseSilence();
    session.clock.drawTime = () => this.#drawn;
    session.stepper.act = () => false;
    session.requests.call = (_, name) =>
      Promise.reject(new UmpireError("refused", `"${name}" was not sent: this is a replay`));
    session.onFrame.add(() => this.#frame());
    Object.defineProperty(room, "serverTime", { get: () => this.#drawn });
    Object.defineProperty(room, "me", { get: () => room.entities.get(this.#shownView) ?? session.me });
    this.#askAhead();
  }

  get currentTime(): number {
    return (this.#next ?? this.#underWay?.to ?? this.#drawn) - this.#start;
  }

  set currentTime(seconds: number) {
    this.#next = within(this.#start + finite(seconds, "currentTime"), this.#start, this.#end);
    this.#seekNext();
  }

  get seeking(): boolean {
    return !!this.#underWay;
  }

  get speed(): number {
    return this.#speed;
  }

  set speed(speed: number) {
    this.#speed = within(finite(speed, "speed"), SLOWEST, FASTEST);
  }

  get view(): number {
    return this.#view;
  }

  set view(id: number) {
    if (id !== 0 && !this.players.some((player) => player.id === id)) {
      throw new UmpireError("invalid", `a replay's view must be 0 or the id of one of its players, not ${id}`);
    }
    if (id === this.#view) return;
    this.#view = id;
    this.currentTime += 0;
  }

  #seekNext(): void {
    if (this.#underWay || this.#next === undefined) return;
    const view = this.#view;
    this.#underWay = { to: this.#next, view };
    this.#cue = {
      serial: this.#cue.serial + 1,
      tick: Math.floor(this.#next * this.#room.tickRate + 1e-6),
      view: [view % GENERATION, Math.floor(view / GENERATION)],
      until: 0,
    };
    this.#next = undefined;
    this.#askAhead();
  }

  #askAhead(): void {
    const tickIn = (seconds: number) =>
      Math.ceil(((this.#underWay?.to ?? this.#drawn) + seconds * Math.max(this.#speed, 1)) * this.#room.tickRate);
    if (this.#cue.until >= tickIn(AHEAD / 2)) return;
    this.#cue.until = tickIn(AHEAD);
    this.#feed.cue(this.#cue);
  }

  #arrive(serial: number | undefined): void {
    const seek = this.#underWay;
    if (seek && serial === this.#cue.serial) {
      this.#feed.queue = [];
      this.#session.scene.agenda.flush();
      // No sync has the tick 0 but the one that empties the room for a new view.
      this.#session.tick = 0;
      this.#drawn = seek.to;
      this.#shownView = seek.view;
      seek.begun = true;
    }
    if (seek?.begun) this.#pump();
  }

  #frame(): void {
    const now = this.#feed.realNow() / 1000;
    const elapsed = within(now - (this.#framedAt ?? now), 0, LONGEST_FRAME);
    const before = this.#drawn;
    this.#framedAt = now;
    if (this.#underWay) return;
    if (!this.paused) this.#drawn = Math.min(before + elapsed * this.#speed, this.#end);
    this.#pump();
    if (this.#underWay) return; // A callback has sought.
    // With no sync to draw toward, it waits for the network.
    this.#drawn = Math.max(before, Math.min(this.#drawn, this.#newest));
    this.#feed.played = this.#feed.now() + 1000 * (this.#drawn - before);
    if (this.#drawn >= this.#end) this.paused = true;
    this.#askAhead();
  }

  get #newest(): number {
    return this.#session.tick / this.#room.tickRate;
  }

  /** Applies the syncs up to the first that is not before what is drawn. */
  #pump(): void {
    const feed = this.#feed;
    const seek = this.#underWay;
    if (!feed.queue.length || this.#newest >= this.#drawn) return;
    while (feed.queue.length && this.#newest < this.#drawn && seek === this.#underWay) {
      feed.deliver(feed.queue.shift() as ArrayBuffer);
      if (!seek) continue;
      this.#session.scene.agenda.flush();
      if (this.#session.tick) break;
    }
    feed.excuseSilence();
    if (seek && this.#session.tick) {
      this.#underWay = undefined;
      this.#seekNext();
    }
  }
}
