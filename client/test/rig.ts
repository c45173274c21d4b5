// A scripted server and a simulated clock, behind the SDK's public API.
import { afterEach, beforeEach, expect, vi } from "vitest";
import { type JoinOptions, join, type Room, type Socket } from "../src/index.ts";
import * as loadable from "../src/plugins.ts";
import * as wire from "../src/protocol.ts";
import { writeValue } from "../src/values.ts";
import { utf8, Writer } from "../src/writer.ts";
import { keyframe } from "./keyframe.ts";
import { type Op, OpReader } from "./ops.ts";

const { BUILD: _, ...all } = loadable;
export const plugins = all as NonNullable<JoinOptions["plugins"]>;

export const ROOM = 2 ** 24;
export const ME = ROOM + 1;
export const THING = ROOM + 2;
export const SYNC_MS = 1000 / 30;
export const URL = "ws://localhost/umpire";

const of = (kind: string) => ({ kind }) as wire.ValueType;
const struct = (fields: Record<string, string>): wire.ValueType => ({
  kind: "struct",
  fields: Object.entries(fields).map(([name, kind]) => ({ name, type: of(kind) })),
});

const slots: wire.Slot[] = [
  { name: "$owner", type: struct({ player: "entity", may: "uint8" }) },
  { name: "$team", type: of("uint16") },
  { name: "$scale", type: of("vector") },
  { name: "$teleports", type: of("uint32") },
  { name: "$player", type: struct({ connected: "bool", spectator: "bool", bot: "bool" }) },
  { name: "score", type: of("int32") },
  { name: "name", type: of("string"), writable: true },
  { name: "ink", type: struct({ level: "float32", colour: "uint8" }), component: true },
  {
    name: "$solid",
    type: {
      kind: "struct",
      fields: [
        { name: "shape", type: struct({ half: "vector", radius: "float64" }) },
        { name: "position", type: of("vector") },
      ],
    },
  },
  {
    name: "$extrapolate",
    type: struct({ limit: "uint16", stops: "bool", radius: "float32", height: "float32", lift: "float32" }),
  },
  { name: "$parent", type: of("entity") },
  { name: "stance", type: struct({ crouched: "bool", pitch: "float32" }), component: true },
];

export const welcome: wire.Welcome = {
  protocol: wire.VERSION,
  type: "test",
  room: "r1",
  invite: "CODE",
  roomEntity: [0, 1],
  player: [1, 1],
  resume: "first",
  resumeMs: 20_000,
  tickRate: 60,
  framesPerSync: 2,
  maxMessage: 1024,
  limits: { string: 2000, bytes: 2000, list: 100 },
  fingerprint: "f",
  schema: {
    slots,
    rpcs: [
      { name: "bank", args: struct({ points: "uint8" }), reply: of("int32") },
      { name: "jump", args: { kind: "struct" } },
    ],
    events: [{ name: "said", args: of("string") }],
  },
};

type Fields = Record<string, unknown>;

/** The records of one sync. */
export class Records extends Writer {
  #fields(fields: Fields): this {
    for (const [name, value] of Object.entries(fields)) {
      const slot = slots.findIndex((s) => s.name === name);
      this.uint(1 + slot * 3 + (value === undefined ? 0 : 1));
      if (value !== undefined) writeValue(this, slots[slot].type, value, name);
    }
    return this.byte(0);
  }

  add(group: number, ...ids: number[]): this {
    this.byte(wire.TAG_ADD).uint(group).uint(ids.length);
    for (const id of ids) this.entity(id);
    return this;
  }

  remove(group: number, index: number, destroyed: boolean): this {
    return this.byte(wire.TAG_REMOVE)
      .uint(group)
      .uint(1)
      .uint(index * 2 + +destroyed);
  }

  /** Gives an entity's whole state, with a transform if x is given. */
  enter(id: number, fields: Fields = {}, x?: number): this {
    this.byte(wire.TAG_ENTER).entity(id);
    return (x === undefined ? this.byte(0) : this.byte(1).raw(keyframe(x))).#fields(fields);
  }

  change(id: number, fields: Fields): this {
    return this.byte(wire.TAG_FIELDS).entity(id).#fields(fields);
  }

  /** The room and the player, in group 0. */
  base(): this {
    const $player = { connected: true, spectator: false, bot: false };
    return this.add(0, ROOM, ME).enter(ROOM).enter(ME, { $player, name: "Ann" });
  }

  /** An entity that the player moves, in a group of its own. */
  owned(id: number): this {
    return this.add(id, id).enter(id, { $owner: { player: ME, may: 1 } }, 0);
  }

  reset(id: number, epoch: number, x = 0): this {
    this.byte(wire.TAG_RESET).entity(id).uint(epoch).vec({ x, y: 0, z: 0 }, 8).quat({ x: 0, y: 0, z: 0, w: 1 }, 4);
    return this.vec({ x: 1, y: 1, z: 1 }, 8).vec({ x: 0, y: 0, z: 0 }, 4);
  }

  correct(id: number, x: number): this {
    return this.byte(wire.TAG_CORRECTION).entity(id).byte(wire.HAS_POSITION).vec({ x, y: 0, z: 0 }, 4);
  }

  say(id: number, text: string): this {
    return this.byte(wire.TAG_EVENT)
      .entity(id)
      .uint(0)
      .bytes(new Writer().bytes(utf8(text)).take());
  }
}

export const records = () => new Records();

/** The server's end of one socket. */
export class Line extends EventTarget {
  binaryType = "blob";
  readonly url: string;
  hello: Record<string, unknown> | undefined;
  bufferedAmount = 0;
  readyState = 1;
  updates: Uint8Array[] = [];
  closedWith: number | "no code" | undefined;
  readonly #reader = new OpReader(welcome.tickRate);

  constructor(url: string) {
    super();
    this.url = url;
  }

  send(data: Uint8Array): void {
    if (this.hello) this.updates.push(data);
    else this.hello = JSON.parse(new TextDecoder().decode(data));
  }

  close(code?: number): void {
    this.closedWith ??= code ?? "no code";
  }

  async open(): Promise<void> {
    this.dispatchEvent(new Event("open"));
    await vi.advanceTimersByTimeAsync(0);
  }

  deliver(message: Uint8Array): void {
    this.dispatchEvent(Object.assign(new Event("message"), { data: new Uint8Array(message).buffer }));
  }

  json(kind: number, body: unknown): void {
    this.deliver(
      new Writer()
        .byte(kind)
        .raw(utf8(JSON.stringify(body)))
        .take(),
    );
  }

  sync(body: Writer = records()): void {
    this.deliver(new Writer().byte(wire.SYNC).raw(body.take()).take());
  }

  full(tick: number, body: Writer): void {
    this.deliver(new Writer().byte(wire.FULL_SYNC).uint(tick).raw(body.take()).take());
  }

  async accept(state: Writer = records().base(), changes: Partial<wire.Welcome> = {}, tick = 600): Promise<void> {
    await this.open();
    this.json(wire.WELCOME, { ...welcome, ...changes });
    this.full(tick, state);
  }

  hangUp(code: number, reason = ""): void {
    this.dispatchEvent(Object.assign(new Event("close"), { code, reason }));
  }

  /** Returns the ops of each update sent since the last call. */
  read(): Op[][] {
    return this.updates.splice(0).map((update) => this.#reader.read(update));
  }

  /** Returns the ops sent since the last call. */
  ops(...kinds: string[]): Op[] {
    const all = this.read().flat();
    return all.filter(({ op }) => (kinds.length ? kinds.includes(op) : op !== "ping"));
  }
}

export class Rig {
  readonly lines: Line[] = [];
  now = 5000;

  get line(): Line {
    return this.lines[this.lines.length - 1];
  }

  readonly socket = (to: string): Socket => {
    this.lines.push(new Line(to));
    return this.line as unknown as Socket;
  };

  join(options: JoinOptions = {}, url = URL): Promise<Room> {
    return join(url, { socket: this.socket, now: () => this.now, plugins, ...options });
  }

  async joined(state?: Writer, options?: JoinOptions): Promise<Room> {
    const joining = this.join(options);
    if (typeof options?.token === "function") await this.wait(1);
    await this.line.accept(state);
    const room = await joining;
    this.line.ops();
    return room;
  }

  /** Lets time pass, timers included. */
  async wait(ms: number): Promise<void> {
    for (let left = ms; left > 0; left -= 50) {
      this.now += Math.min(left, 50);
      await vi.advanceTimersByTimeAsync(Math.min(left, 50));
    }
  }

  /** Draws frames that are one step apart. */
  frames(room: Room, count: number): void {
    for (let i = 0; i < count; i++) {
      this.now += 16.667;
      room.update();
    }
  }
}

/** What callbacks have thrown. A test must take out what it expects. */
export const thrown: unknown[] = [];

beforeEach(() => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setInterval", "clearInterval"] });
  vi.stubGlobal("reportError", (error: unknown) => thrown.push(error));
});

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
  expect(thrown.splice(0)).toEqual([]);
});
