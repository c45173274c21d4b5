import type { Transform } from "./interpolation.ts";
import { guarded, Listeners } from "./listeners.ts";
import { type Sample, sizeOf } from "./packer.ts";
import type { Uplink } from "./uplink.ts";

/** Moves an entity on this client, a step at a time. */
export interface Driver {
  /** Runs before the game's step callbacks. */
  beforeStep(dt: number): void;
  /**
   * Returns the move or input that covers the step, if there is one. If that may take
   * more than `room` bytes it returns false, and nothing counts as sent. A move is rounded to at least `places`.
   */
  afterStep(room: number, places: number[]): Sample | undefined | false;
  /** Writes the transform to draw, `blend` of the way from the step before last to the last. */
  draw(out: Transform, blend: number): void;
  /** The state, if it steps by inputs. */
  readonly predicted?: unknown;
}

/** Seconds of steps that one update catches up. The rest is idle time. */
const CATCH_UP = 0.5;
/** Seconds without an update after which the game is taken not to be drawing. */
const DORMANT = 0.25;
/** Seconds without an update, after five of quick ones, that are a pause and no slow frame. */
const AWAY = 0.36;
/** Seconds between the updates of a page that acts without moving, unless a step is shorter. */
const STILL_GAP = 1 / 60;
/** Seconds of those gaps that a page may save up in a slow room, where no sync soon comes to send what was held. */
const STILL_BURST = 0.25;
/** About how many updates a second a page that moves sends to a slow room. A call waits behind the moves of one. */
const SLOW_UPDATES = 20;

/** Runs the game's fixed steps, keeps the client's timeline level with its clock, and decides when updates go. */
export class Stepper {
  readonly drivers = new Set<Driver>();
  readonly listeners = new Listeners<[dt: number]>();
  /** How far the last update was into the next step, from 0 to 1. */
  blend = 0;
  /** Undefined while there is no connection. The steps go on, and nothing is sent. */
  uplink: Uplink | undefined;
  /** The length of a step. */
  readonly micros: number;
  readonly #now: () => number;
  readonly #dt: number;
  /** Whether the room has fewer than ten syncs a second. */
  readonly #slow: boolean;
  readonly #stepsPerUpdate: number;
  /** The end of the timeline, in microseconds on the local clock. */
  #end = 0;
  #updatedAt = -Infinity;
  /** When the last slow frame ended. */
  #slowAt = -Infinity;
  #unsentSteps = 0;
  #moving = false;
  /** Set during a step: its ops, which follow its moves. */
  #deferred: Uint8Array[] | undefined;
  #flushQueued = false;
  #stillFlushAt = -Infinity;

  constructor(now: () => number, tickRate: number, framesPerSync: number) {
    this.#now = now;
    this.#dt = 1 / tickRate;
    this.micros = Math.ceil(1e6 / tickRate);
    this.#slow = 10 * framesPerSync > tickRate;
    this.#stepsPerUpdate = this.#slow ? tickRate / SLOW_UPDATES : framesPerSync;
  }

  /** Whether the game has stopped calling update, as in a hidden tab, or never does. */
  get dormant(): boolean {
    return this.#now() - this.#updatedAt > DORMANT;
  }

  /** The end of the timeline, in seconds: where an op made now would sit. */
  get time(): number {
    return this.#end / 1e6;
  }

  /** Starts a new connection's timeline. */
  restart(uplink: Uplink): void {
    this.uplink = uplink;
    this.#end = this.#clock();
    this.#moving = false;
  }

  #clock(): number {
    return Math.round(this.#now() * 1e6);
  }

  /** Gives up all but the last `keep` microseconds as idle. */
  #skip(now: number, keep: number): void {
    const idle = Math.max(0, now - this.#end - keep);
    this.#end += idle;
    this.uplink?.idle(idle);
  }

  update(): void {
    if (this.#deferred) return;
    const now = this.#clock();
    // A page that was loading, or hidden while its link stayed live, has nothing to catch up with. The server
    // would play those steps no faster than they came, and stay behind by them. A page that is often slow needs them.
    const frame = now / 1e6 - this.#updatedAt;
    const away = frame > AWAY && now - this.#slowAt > 5e6 && (this.uplink?.flushedAt ?? 0) >= this.#updatedAt + 0.1;
    this.#skip(now, away ? this.micros : CATCH_UP * 1e6);
    if (frame > DORMANT && frame < Infinity) this.#slowAt = now;
    this.#updatedAt = now / 1e6;
    while (now - this.#end >= this.micros) this.#step();
    this.blend = Math.max(0, now - this.#end) / this.micros;
    if (this.#moving && this.#unsentSteps >= this.#stepsPerUpdate) this.flush();
    else this.flushIfStill();
  }

  #step(): void {
    const deferred: Uint8Array[] = [];
    this.#deferred = deferred;
    this.#end += this.micros;
    for (const driver of this.drivers) guarded(() => driver.beforeStep(this.#dt));
    this.listeners.emit(this.#dt);
    const { uplink } = this;
    if (uplink) {
      this.#sendMoves(uplink);
      for (const op of deferred) uplink.act(op);
      this.#unsentSteps++;
    }
    this.#deferred = undefined;
  }

  /** Adds the step to the timeline, with its moves. Drivers that do not fit in one update go first in the next step. */
  #sendMoves(uplink: Uplink): void {
    const moves: Sample[] = [];
    const served: Driver[] = [];
    // While the link is backed up nothing fits, and the first move afterwards says where the entity has got to.
    const room = uplink.backedUp ? 0 : uplink.room;
    let size = 0;
    for (const driver of this.drivers) {
      let fits = true;
      guarded(() => {
        const move = driver.afterStep(room - size, uplink.places);
        fits = move !== false;
        if (!move) return;
        moves.push(move);
        size += sizeOf(move.op, move.format);
      });
      if (!fits) {
        for (const first of served) if (this.drivers.delete(first)) this.drivers.add(first);
        break;
      }
      served.push(driver);
    }
    this.#moving = size > 0;
    if (this.#moving) uplink.step(moves, size);
    else uplink.idle(this.micros);
  }

  /** Puts a write, call or destroy on the timeline. Returns false if there is no connection, or it is backed up. */
  act(op: Uint8Array, what: string): boolean {
    if (!this.uplink || this.uplink.backedUp) return false;
    this.uplink.check(op, what);
    if (this.#deferred) {
      this.#deferred.push(op);
      return true;
    }
    if (this.dormant) this.#skip(this.#clock(), 0);
    this.uplink.act(op);
    if (!this.#flushQueued) {
      this.#flushQueued = true;
      queueMicrotask(() => {
        this.#flushQueued = false;
        this.flushIfStill();
      });
    }
    return true;
  }

  /** Sends what waits, unless moves will soon carry it or this has only just sent an update. An ack holds nothing back. */
  flushIfStill(): void {
    const carried = this.#moving && !this.dormant && (this.#unsentSteps || !this.#slow);
    if (!this.uplink?.pending || carried) return;
    const now = this.#now();
    if (now - this.#stillFlushAt < Math.min(this.#dt, STILL_GAP)) return;
    this.#stillFlushAt = this.#slow ? Math.max(this.#stillFlushAt + STILL_GAP, now - STILL_BURST) : now;
    this.flush();
  }

  flush(): void {
    this.#unsentSteps = 0;
    this.uplink?.flush();
  }
}
