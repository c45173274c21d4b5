import { UmpireError } from "./errors.ts";
import { Packer, type Sample } from "./packer.ts";
import { OP_ACK, OP_CALL, OP_PING } from "./protocol.ts";

const ACK_EVERY = 0.2;
const PING_EVERY = 1;
const PINGS_KEPT = 5;
/** Bytes of an update kept for the acks, guess, steps and ping around its ops. */
const OVERHEAD = 128;
/** A link is backed up once it has held more than this many bytes for this many seconds, with no pong as quick. */
const MAX_HELD = 16384;
const HELD_FOR = 1;

/** Where updates go, and the clock that they go by. */
export interface Outlet {
  /** Seconds on a clock that never goes back. */
  now(): number;
  send(update: Uint8Array<ArrayBuffer>): void;
  /** Bytes that were sent and that the network has yet to take. */
  unsent(): number;
  /** The op, if any, that says which guesses are drawn. The plugin that extrapolates sets it. */
  claim?(): Uint8Array | undefined;
}

/** What an ack reports. */
export interface View {
  /** The tick of the last sync applied. */
  tick: number;
  /** Whole microseconds by which the time being drawn is behind that sync. */
  behind: number;
}

/** One connection's outgoing ops: their place on the timeline, their acks, and the updates that carry them. */
export class Uplink {
  /** The most bytes that one op, or one step's moves, may take. */
  readonly room: number;
  /** Seconds there and back, or 0 before the first pong. */
  rtt = 0;
  /** When the last update went. */
  flushedAt = -Infinity;
  readonly packer: Packer;
  readonly #view: () => View;
  readonly #outlet: Outlet;
  #ackedTick = -1;
  #idle = 0; // microseconds
  /** When the link last held little, or gave a quick pong. */
  #clearAt: number;
  /** Bytes that no pong has shown to have arrived. The socket does not count what the kernel and routers hold. */
  #unconfirmed = 0;
  /** How many of those the last ping's pong will confirm. */
  #pinged = 0;
  #ping = 0;
  #pingedAt = -Infinity;
  #awaitingPong = false;
  #trips: number[] = [];

  constructor(maxMessage: number, stepMicros: number, view: () => View, outlet: Outlet) {
    this.room = maxMessage - OVERHEAD;
    this.packer = new Packer(stepMicros);
    this.#view = view;
    this.#outlet = outlet;
    this.#clearAt = outlet.now();
  }

  /** Whether ops are waiting to go. */
  get pending(): boolean {
    return this.packer.length > 0;
  }

  /** Whether the link takes less than it is given, so that more would only wait, and hold up the acks behind it. */
  get backedUp(): boolean {
    const now = this.#outlet.now();
    if (Math.max(this.#outlet.unsent(), this.#unconfirmed) <= MAX_HELD) this.#clearAt = now;
    return now - this.#clearAt > HELD_FOR;
  }

  /** The fewest binary places for the next moves' positions and rotations. */
  get places(): number[] {
    return this.packer.grid.places;
  }

  /** Saves up time in which nothing moved. */
  idle(micros: number): void {
    this.#idle += micros;
  }

  /** Adds a step and the moves that cover it, which take at most `size` bytes. */
  step(moves: Sample[], size: number): void {
    this.makeRoom(size);
    this.packer.step(moves);
  }

  /** Throws if an op cannot fit in any update. */
  check(op: Uint8Array, what: string): void {
    if (op.length > this.room) {
      throw new UmpireError("limit", `${what} takes ${op.length} bytes, and the server accepts ${this.room} at once`);
    }
  }

  /** Adds an op at the present end of the timeline. */
  act(op: Uint8Array): void {
    this.makeRoom(op.length);
    const update = this.packer.long();
    // A packed ack would round the moment that a call is rewound to.
    if (op[0] === OP_CALL) {
      update.byte(OP_ACK).uint(this.#ackedTick).int(this.#view().behind);
      update.raw(this.#outlet.claim?.() ?? []);
    }
    update.raw(op);
  }

  /** Makes room for ops, and writes the ack and idle time that must come before them. */
  makeRoom(size: number): void {
    if (this.pending && this.packer.length + size > this.room) this.flush();
    if (!this.pending || this.#ackedTick !== this.#view().tick) this.#ack();
    if (this.#idle) this.packer.idle(this.#idle);
    this.#idle = 0;
  }

  #ack(): void {
    const { tick, behind } = this.#view();
    this.#ackedTick = tick;
    this.packer.ack(tick, behind);
  }

  /** Acknowledges the last sync if no update has gone for a while, or at once if urgent. */
  keepAlive(urgent: boolean): void {
    const due = urgent || this.#outlet.now() - this.flushedAt >= ACK_EVERY;
    if (!due) return;
    if (this.#ackedTick !== this.#view().tick) this.#ack();
    this.flush();
  }

  flush(): void {
    if (!this.pending) return;
    const now = this.#outlet.now();
    this.#unconfirmed += this.packer.length;
    const pingEvery = this.#unconfirmed > MAX_HELD ? 0 : PING_EVERY;
    if (now - this.#pingedAt >= (this.#awaitingPong ? PINGS_KEPT * PING_EVERY : pingEvery)) {
      if (this.#ackedTick !== this.#view().tick) this.#ack();
      this.packer
        .long()
        .byte(OP_PING)
        .uint(++this.#ping);
      this.#pingedAt = now;
      this.#pinged = this.#unconfirmed;
      this.#awaitingPong = true;
    }
    this.flushedAt = now;
    this.#outlet.send(this.packer.long().take());
  }

  /** A pong waits on the server for the next sync, so the shortest recent trip is the truest. */
  pong(token: number): void {
    if (token !== this.#ping) return;
    this.#awaitingPong = false;
    this.#unconfirmed -= this.#pinged;
    const now = this.#outlet.now();
    if (now - this.#pingedAt < HELD_FOR) this.#clearAt = now;
    this.#trips = [...this.#trips, now - this.#pingedAt].slice(-PINGS_KEPT);
    this.rtt = Math.min(...this.#trips);
  }
}
