// The other end of Go's internal/stephost, which lists the requests.
import type { Body } from "../collision/body.ts";
import type { Asset, Level } from "../collision/level.ts";
import type { Solids } from "../solids.ts";
import { Writer } from "../writer.ts";
import { report, stepsError } from "./report.ts";
import { wasiFor } from "./wasi.ts";

export const OP_HASH = 0;
export const OP_PLACE = 1;
export const OP_STEP = 2;
export const OP_OPEN = 3;
export const OP_RECEIVE = 4;
export const OP_ADVANCE = 5;
export const OP_CLOSE = 6;
export const OP_BASE = 7;
export const OP_QUERY = 8;
const OP_FLAT = 9;

/** Of each room that has a set, by its level. A set's step is not given its members' own solids. */
export const roomSolids = new WeakMap<Level, Solids>();

/** The start of what Go prints of a panic or a crash. */
const FAULT = /^(panic|fatal error|runtime): /m;

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  /** Returns the address of room for a request. */
  request(size: number): number;
  /** Returns the reply's address and size, in the high and low halves. */
  answer(): bigint;
}

/** What the module has of one of the page's levels. */
interface Mirror {
  handle: number;
  revision: number;
  placed: Map<number, Body>;
  asset?: Asset;
}

/** A running module. It is of no further use once it has crashed. */
export class Instance {
  /** Gives the input for a member of a set, during a request to advance it. It must not throw. */
  chooser: ((member: Uint8Array) => Uint8Array | undefined) | undefined;
  readonly #onCrash: () => void;
  readonly #mirrors = new WeakMap<Level, Mirror>();
  /** The handle of each asset that it has been sent. */
  readonly #assets = new WeakMap<Asset, number>();
  readonly #collected = new FinalizationRegistry<number>((handle) => this.close(handle));
  #exports: Exports | undefined;
  #lastHandle = 0;
  #printed = "";

  private constructor(onCrash: () => void) {
    this.#onCrash = onCrash;
  }

  /** Runs a module, with the `init` functions of the game's packages. It rejects if one of those fails. */
  static async start(module: WebAssembly.Module, onCrash: () => void): Promise<Instance> {
    const self = new Instance(onCrash);
    const memory = () => exports.memory.buffer;
    const print = (text: string) => {
      self.#printed += text;
    };
    const choose = (member: number, size: number, input: number, room: number) => {
      const chosen = self.chooser?.(new Uint8Array(memory(), member >>> 0, size).slice());
      if (!self.#exports) throw new Error("it crashed while an input was chosen");
      if (chosen) new Uint8Array(memory(), input >>> 0, room).set(chosen);
      return chosen?.length ?? 0;
    };
    const imports = { wasi_snapshot_preview1: wasiFor(module, memory, print), umpire: { input: choose } };
    const exports = (await WebAssembly.instantiate(module, imports)).exports as unknown as Exports;
    try {
      exports._initialize();
    } catch (cause) {
      throw self.#crash(cause);
    }
    self.#exports = exports;
    return self;
  }

  /** Returns a copy of the reply, or nothing if the module has crashed. */
  ask(request: Writer): Uint8Array | undefined {
    return this.borrow(request)?.slice();
  }

  /** Is `ask` without the copy, which would be a tenth of a query's cost. The reply lasts until the next request. */
  borrow(request: Writer): Uint8Array | undefined {
    const exports = this.#exports;
    if (!exports) return undefined;
    const bytes = request.data.subarray(0, request.length);
    request.length = 0;
    try {
      const at = exports.request(bytes.length) >>> 0;
      new Uint8Array(exports.memory.buffer, at).set(bytes);
      const reply = BigInt.asUintN(64, exports.answer());
      const view = new Uint8Array(exports.memory.buffer, Number(reply >> 32n), Number(reply & 0xffffffffn));
      if (!this.#printed) return view;
      const copy = view.slice(); // Whoever hears of a panic may make a request.
      const panic = this.#drain();
      if (panic) report(stepsError(`a step has panicked:\n${panic}`));
      return copy;
    } catch (cause) {
      if (!this.#exports) return undefined; // A request within this one has said so.
      this.#exports = undefined;
      report(this.#crash(cause));
      this.#onCrash();
      return undefined;
    }
  }

  /** Logs what the steps have printed, and returns what Go has printed of a fault. */
  #drain(): string {
    const printed = this.#printed;
    const found = printed.search(FAULT);
    const start = found < 0 ? printed.length : found;
    this.#printed = "";
    if (start) console.log(printed.slice(0, start).trimEnd());
    return printed.slice(start).trimEnd();
  }

  #crash(cause: unknown): Error {
    const endless = cause instanceof RangeError || (cause as Error).name === "InternalError";
    const why = this.#drain() || `${endless ? "a function may call itself without end. " : ""}${cause}`;
    return stepsError(`the game's steps have crashed:\n${why}`, cause);
  }

  /** Returns a new name for something in the module, which is closed once its owner has been collected. */
  handleFor(owner: object): number {
    this.#collected.register(owner, ++this.#lastHandle);
    return this.#lastHandle;
  }

  close(handle: number): void {
    this.ask(new Writer().uint(OP_CLOSE).uint(handle));
  }

  /** Puts an asset under one of the module's levels. Its bytes are sent once, however many rooms have it. */
  #standOn(level: number, asset: Asset): void {
    const known = this.#assets.get(asset);
    const handle = known ?? this.handleFor(asset);
    const request = new Writer().uint(OP_BASE).uint(level).uint(handle);
    const refusal = this.ask(known ? request : request.raw(asset.data));
    if (refusal?.length) report(stepsError(new TextDecoder().decode(refusal)));
    else this.#assets.set(asset, handle);
  }

  /** Returns the handle of the module's copy of a level, after sending it what has changed. */
  mirror(level: Level): number {
    const mirror: Mirror = this.#mirrors.get(level) ?? {
      handle: this.handleFor(level),
      revision: 0,
      placed: new Map(),
    };
    if (level.flat && !this.#mirrors.has(level)) {
      const { unit, yDown = false, side = false } = level.flat;
      this.ask(new Writer().uint(OP_FLAT).uint(mirror.handle).float(unit, 8).byte(+yDown).byte(+side));
    }
    this.#mirrors.set(level, mirror);
    const { handle, placed } = mirror;
    if (level.asset && level.asset !== mirror.asset) {
      mirror.asset = level.asset;
      this.#standOn(handle, level.asset);
    }
    if (mirror.revision === level.revision) return handle;
    mirror.revision = level.revision;
    const request = new Writer().uint(OP_PLACE).uint(handle);
    for (const id of placed.keys()) {
      if (level.bodies.get(id)) continue;
      placed.delete(id);
      request.uint(id).byte(0);
    }
    let entities: Map<number, number> | undefined;
    for (const [id, body] of level.bodies) {
      const was = placed.get(id);
      if (!body || body === was) continue;
      placed.set(id, body);
      request.uint(id).uint(1 + (body.oneWay ?? 0) + 256 * (body.blocks ?? 0));
      request.vec(body.half, 8).float(body.radius, 8).vec(body.centre, 8).quat(body.rotation, 8);
      if (was) continue;
      entities ??= new Map(Array.from(roomSolids.get(level)?.ids ?? [], ([copy, solid]) => [solid, copy.id]));
      request.entity(entities.get(id) ?? 0);
    }
    this.ask(request);
    return handle;
  }
}
