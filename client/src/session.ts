import { Agenda } from "./agenda.ts";
import { Clock } from "./clock.ts";
import { Contract } from "./contract.ts";
import { Controls } from "./controls.ts";
import type { Copy } from "./copy.ts";
import { Delta } from "./delta.ts";
import type { Entity } from "./entity.ts";
import { malformed, UmpireError } from "./errors.ts";
import { Playhead } from "./interpolation.ts";
import { Listeners } from "./listeners.ts";
import type { Model } from "./model.ts";
import * as wire from "./protocol.ts";
import { entityId, type Reader } from "./reader.ts";
import { Replica } from "./replica.ts";
import { Requests } from "./requests.ts";
import { Scene } from "./scene.ts";
import { Solids } from "./solids.ts";
import { Stepper } from "./stepper.ts";
import { type Outlet, Uplink } from "./uplink.ts";
import { decode, encode, readParts, readValue, same } from "./values.ts";

/** Seconds. A sync this late may be the last that the server sends until it is acknowledged. */
const STALLED = 1;

/** All that a session needs of the world. */
export interface Host extends Outlet {
  /** Of the socket that was first welcomed, and of the mount that other servers' addresses are relative to. */
  url: string;
  mount: string;
  /** Whether the game wants everything as it arrives. */
  immediate?: boolean | undefined;
  /** By name. Each that the welcome asks for is given the session, before its first sync. */
  plugins?: Record<string, (session: never) => void> | undefined;
}

type Callback = (...args: never[]) => unknown;

/** The entities that this client drives by inputs. */
interface Predictions {
  /** Applies the rest of a prediction record. */
  apply(copy: Copy | undefined, r: Reader, delta: Delta): void;
  /** Ends those that this sync has ended. */
  prune(newConnection: boolean): void;
}

/**
 * One seat in a room, over one connection after another. It takes bytes and time, and has no socket or timer.
 * It passes each sync through its parts in order. None of them knows the session.
 */
export class Session {
  readonly host: Host;
  readonly contract: Contract;
  readonly clock: Clock;
  readonly playhead: Playhead;
  readonly replica: Replica;
  readonly stepper: Stepper;
  readonly solids: Solids;
  readonly controls: Controls;
  /** How the game plays each input, by its name. */
  readonly models = new Map<string, Model>();
  /** For plugins, which would otherwise each carry a copy. */
  readonly codec = { decode, encode, readParts, readValue, same };
  /** Set by the plugin "predict". */
  predictions: Predictions | undefined;
  /** Set by the plugin "weapon". It makes what a `Weapon` stands for. */
  arm: ((room: never, name: string) => unknown) | undefined;
  /** Set by the plugin "lists". It is what `Room.onItem` stands for. */
  watchItems: ((room: never, name: string, pick: Callback | undefined, callback: Callback) => () => void) | undefined;
  readonly scene: Scene;
  readonly requests: Requests;
  readonly me: Entity;
  readonly self: Entity;
  welcome: wire.Welcome;
  /** The tick of the last sync applied. */
  tick = 0;
  /** Runs at the start of each update. */
  readonly onFrame = new Listeners<[]>();
  /** Runs once a sync has been applied, before the game is told of it. */
  readonly onSync = new Listeners<[Delta]>();
  /** Takes each frame of a set, with the set's index among the inputs. */
  onSet: ((index: number, frame: Uint8Array) => void) | undefined;
  /** Set by a plugin that must fetch something first. No sync is applied until it resolves, and a rejection ends the join. */
  loading: Promise<unknown> | undefined;
  /** How many checksums have not matched. */
  desyncs = 0;
  /** For the hello of a resume: the last sync that was applied to its end. */
  applied: wire.Progress = { tick: 0 };

  /**
   * Set while a sync is applied, and left set if that proves malformed. The game has then been told none of it,
   * and the next connection's full sync goes on with the same delta, so that no change goes unreported.
   */
  #unreported: Delta | undefined;
  #resyncing = false;
  #serverTime = 0;

  constructor(host: Host, welcome: wire.Welcome) {
    const { tickRate, framesPerSync } = welcome;
    const interval = framesPerSync / tickRate;
    if (!(tickRate >= 1 && tickRate <= 1e4 && framesPerSync >= 1)) malformed("bad tick rate");
    const player = entityId(...welcome.player);
    const room = entityId(...welcome.roomEntity);
    this.host = host;
    this.welcome = welcome;
    this.contract = new Contract(welcome);
    this.clock = new Clock(interval);
    this.playhead = new Playhead(interval);
    this.stepper = new Stepper(() => host.now(), tickRate, framesPerSync);
    this.replica = new Replica(this.contract.slots, this.playhead, this.stepper);
    this.solids = new Solids(this.contract.slots.all);
    this.controls = new Controls(player, !!welcome.flat);
    this.solids.level.flat = welcome.flat;
    this.requests = new Requests(this.contract, this.stepper);
    this.scene = new Scene(this.contract, this.requests, new Agenda(this.playhead, !host.immediate), [player, room]);
    this.me = this.scene.wrap(this.replica.reserve(player));
    this.self = this.scene.wrap(this.replica.reserve(room));
    for (const name of welcome.plugins ?? []) {
      const plugin = host.plugins?.[name];
      if (plugin) plugin(this as never);
      else console.error(`umpire: this room needs ${name}.js: join with the client that umpire gen writes`);
    }
  }

  /** An estimate of the server's clock, in seconds, which never goes back. */
  get serverTime(): number {
    const estimate = this.host.now() - this.clock.fastest + (this.stepper.uplink?.rtt ?? 0) / 2;
    // A server that stalled has lost that time for good, so a large step back is real.
    if (estimate > this.#serverTime || estimate < this.#serverTime - STALLED) this.#serverTime = estimate;
    return this.#serverTime;
  }

  /** Takes the welcome of a connection that resumes this seat. */
  resume(welcome: wire.Welcome): void {
    const old = this.welcome;
    if (welcome.room !== old.room || welcome.fingerprint !== old.fingerprint || !same(welcome.player, old.player)) {
      throw new UmpireError("expired", "the server resumed another seat");
    }
    this.welcome = welcome;
    this.contract.limits = welcome.limits;
  }

  /** Notes that the connection has gone. The game is told all that it brought. */
  disconnect(): void {
    this.stepper.uplink = undefined;
    this.scene.agenda.flush();
  }

  /** Applies a sync whose first byte has been read, and then tells the game. One that waited says when it arrived. */
  sync(r: Reader, full: boolean, arrived = this.host.now()): void {
    const { stepper, playhead, welcome } = this;
    const first = !stepper.uplink;
    if (first && !full) malformed("no full state");
    if (full) this.tick = r.uint();
    // An early sync amends the last regular one, and has no time of its own.
    const early = r.data[r.offset] === wire.TAG_EARLY ? r.byte() && r.uint() : undefined;
    if (!full && !early) this.tick += welcome.framesPerSync;
    const transit = arrived - this.tick / welcome.tickRate;
    if (first) this.clock.restart();
    if (first || !early) {
      playhead.push(this.tick / welcome.tickRate);
      this.clock.add(transit, !!early);
    }

    const delta = this.#unreported ?? new Delta();
    this.#unreported = delta;
    delta.reports = [];
    delta.early = !!early;
    this.replica.apply(r, full, delta);
    if (full) this.solids.replace(this.replica.copies.values());
    else this.solids.apply(delta);
    if (first) this.#restart(delta);
    // Callbacks see positions at the time last drawn, if the game is drawing and it is still held.
    if (stepper.dormant || playhead.from < playhead.oldest) this.#draw();
    this.predictions?.prune(first);
    while (r.more) this.#applyPrivate(r, delta);
    this.controls.prune(delta);
    this.replica.commit(delta);
    this.#unreported = undefined;
    this.applied = { tick: this.tick, early };
    if (first) this.requests.repeat();
    if (full) this.#resyncing = false;
    if (delta.mismatch) this.#resync();

    this.onSync.emit(delta);
    this.scene.report(delta, playhead.newestTime, this.host.immediate || stepper.dormant);
    stepper.flushIfStill();
    stepper.uplink?.keepAlive(full || transit - this.clock.fastest > STALLED);
  }

  /** Runs the steps that are due, and then moves what is drawn: a shot is aimed at the last frame. */
  update(): void {
    this.onFrame.emit();
    this.stepper.update();
    if (this.#unreported) return; // A malformed sync has no samples to draw.
    this.#draw();
    this.scene.agenda.release();
  }

  /** Sends whatever has waited too long, for a server that has paused its syncs until it hears an ack. */
  poll(): void {
    this.stepper.uplink?.keepAlive(false);
  }

  #draw(): void {
    this.playhead.seek(this.clock.drawTime(this.host.now()));
    this.playhead.onDraw?.();
  }

  /** Starts the client's half of a connection afresh. */
  #restart(delta: Delta): void {
    const view = () => ({ tick: this.tick, behind: Math.round(this.playhead.behind * 1e6) });
    this.stepper.restart(new Uplink(this.welcome.maxMessage, this.stepper.micros, view, this.host));
    this.requests.restart(delta);
    this.controls.restart();
  }

  #resync(): void {
    if (this.#resyncing) return;
    this.#resyncing = true;
    this.desyncs++;
    this.stepper.uplink?.act(Uint8Array.of(wire.OP_RESYNC));
  }

  /** Applies one of the records that are for this player alone. */
  #applyPrivate(r: Reader, delta: Delta): void {
    const { copies } = this.replica;
    const tag = r.uint();
    switch (tag) {
      case wire.TAG_RESET:
        this.controls.reset(copies.get(r.entity()), r, delta);
        break;
      case wire.TAG_CORRECTION:
        this.controls.correct(copies.get(r.entity()), r, delta);
        break;
      case wire.TAG_PREDICTION:
        (this.predictions ?? malformed("no inputs")).apply(copies.get(r.entity()), r, delta);
        break;
      case wire.TAG_SET: {
        const index = r.uint();
        const frame = r.bytes();
        this.onSet?.(index, frame);
        break;
      }
      case wire.TAG_EVENT:
        this.#event(copies.get(r.entity()), r, delta);
        break;
      case wire.TAG_WRITTEN:
        this.requests.decided(r.uint(), delta);
        break;
      case wire.TAG_REPLY:
        this.requests.reply(r.uint(), r.bytes());
        break;
      case wire.TAG_FAILURE:
        this.requests.fail(r.uint(), new UmpireError(r.string(), r.string(), { forPlayer: r.byte() !== 0 }));
        break;
      case wire.TAG_PONG:
        this.stepper.uplink?.pong(r.uint());
        break;
      default:
        malformed(`unknown record ${tag}`);
    }
  }

  #event(copy: Copy | undefined, r: Reader, delta: Delta): void {
    const { name, args: type } = this.contract.events.at(r.uint());
    const args = decode(r.bytes(), type);
    if (copy) delta.reports.push({ kind: "event", copy, name, args });
  }
}
