// Reads a connection's updates as docs/protocol.md says that a server does.
import * as wire from "../src/protocol.ts";
import { Reader } from "../src/reader.ts";
import { readValue } from "../src/values.ts";

export interface Op {
  op: string;
  entity?: number;
  tick?: number;
  micros?: number;
  epoch?: number;
  flags?: number;
  x?: number;
  progress?: number;
  mode?: string;
  id?: number;
  /** A move's channels, in metres and not in units. */
  parts?: (number | undefined)[];
  value?: Uint8Array;
}

const FLAGS = [1, 1, 1, 2, 2, 2, 2, 8];
const time = (r: Reader) => readValue(r, { kind: "int" }) as number;

function readMove(r: Reader): Op {
  const move: Op = { op: "move", entity: r.entity(), epoch: r.uint() };
  const flags = r.byte();
  const p = flags & wire.HAS_POSITION ? r.vec(flags & wire.WIDE ? 8 : 4) : undefined;
  const q = flags & wire.HAS_ROTATION ? r.quat(4) : undefined;
  if (flags & wire.HAS_SCALE) r.vec(8);
  if (flags & wire.HAS_PROGRESS) move.progress = r.uint();
  if (flags & wire.HAS_MODE) move.mode = r.string();
  return { ...move, flags, x: p?.x, parts: [p?.x, p?.y, p?.z, q?.x, q?.y, q?.z, q?.w, move.progress] };
}

const longOps: Record<number, (r: Reader) => Op> = {
  [wire.OP_ACK]: (r) => ({ op: "ack", tick: r.uint(), micros: time(r) }),
  [wire.OP_STEP]: (r) => ({ op: "step", micros: time(r) }),
  [wire.OP_MOVE]: readMove,
  [wire.OP_INPUT]: (r) => ({ op: "input", entity: r.entity(), epoch: r.uint(), id: r.uint(), value: r.bytes() }),
  [wire.OP_WRITE]: (r) => skipValue(r, { op: "write", entity: r.entity(), id: r.uint() }),
  [wire.OP_CALL]: (r) => skipValue(r, { op: "call", entity: r.entity(), flags: r.uint(), id: r.uint() }),
  [wire.OP_DESTROY]: (r) => ({ op: "destroy", entity: r.entity() }),
  [wire.OP_PING]: (r) => ({ op: "ping", id: r.uint() }),
  [wire.OP_GUESS]: (r) => ({ op: "guess", tick: r.uint(), micros: time(r), value: r.bytes() }),
  [wire.OP_RESYNC]: () => ({ op: "resync" }),
};

const skipValue = (r: Reader, op: Op) => r.bytes() && op;

class Bits {
  readonly #r: Reader;
  #byte = 0;
  #left = 0;

  constructor(r: Reader) {
    this.#r = r;
  }

  read(n: number): number {
    let value = 0;
    for (let i = 0; i < n; i++) {
      if (!this.#left) [this.#byte, this.#left] = [this.#r.byte(), 8];
      value = 2 * value + ((this.#byte >> --this.#left) & 1);
    }
    return value;
  }

  zeros(): number {
    return this.read(1) ? 0 : 1 + this.zeros();
  }

  code(order: number): number {
    const n = this.zeros() + order;
    return 2 ** n + this.read(n) - 2 ** order;
  }
}

class Channel {
  value: number;
  count: number;
  velocity = 0;
  size = 0;
  moving = false;

  constructor(value = 0) {
    this.value = value;
    this.count = Math.floor(Math.fround(value) + 0.5);
  }

  advance(bits: Bits): number {
    const u = bits.code(Math.floor(this.size / 4));
    this.velocity += u % 2 ? -(u + 1) / 2 : u / 2;
    this.count += this.velocity;
    this.value = this.count;
    this.size = Math.floor(this.size / 2) + 2 * (u ? Math.floor(Math.log2(u)) : 0);
    return this.value;
  }
}

interface Lane {
  last: Op;
  format: Uint8Array;
  channels: Channel[];
}

const units = (format: Uint8Array, i: number) => (i < 7 ? 2 ** format[+(i >= 3)] : 1);

export class OpReader {
  readonly #step: number;
  readonly #lanes: Lane[] = [];
  readonly #tick = new Channel();
  readonly #delay = new Channel();

  constructor(tickRate: number) {
    this.#step = Math.ceil(1e6 / tickRate);
  }

  read(update: Uint8Array): Op[] {
    const r = new Reader(update);
    const ops: Op[] = [];
    while (r.more) {
      if (update[r.offset] & 128) ops.push(...this.#pack(new Bits(r)));
      else ops.push(update[r.offset] === wire.OP_KEEP ? this.#keep(r) : longOps[r.byte()](r));
    }
    return ops;
  }

  #keep(r: Reader): Op {
    r.byte();
    const index = r.byte();
    const format = r.bytes();
    const last = longOps[r.byte()](r);
    const input = new Reader(last.value ?? new Uint8Array());
    const values =
      last.parts?.map((part, i) => part && part * units(format, i)) ??
      [...format].map((kind) => (kind === 2 ? input.float(4) * 4096 : kind ? input.uint() : input.byte()));
    const old: Lane | undefined = this.#lanes[index];
    const series = (op?: Op, of?: Uint8Array) => `${[op?.op, op?.entity, op?.epoch, of]}`;
    const kept = series(old?.last, old?.format) === series(last, format) ? old.channels : [];
    const channels = values.map((value, i) => (value === undefined && kept[i]) || new Channel(value));
    for (const channel of channels) Object.assign(channel, { velocity: 0, moving: false });
    this.#lanes[index] = { last, format, channels };
    return last;
  }

  *#pack(bits: Bits): Generator<Op> {
    bits.read(1);
    let cursor = 0;
    for (let item = bits.zeros(); item !== 3; item = bits.zeros()) {
      if (item === 1 || item === 5) {
        cursor = 0;
        yield { op: "step", micros: this.#step * (item === 1 ? 1 : bits.code(0)) };
      } else if (item === 2) {
        yield { op: "ack", tick: this.#tick.advance(bits), micros: this.#delay.advance(bits) * 1000 };
        this.#delay.velocity = 0;
      } else {
        if (item === 4) cursor = bits.read(6);
        yield this.#lane(this.#lanes[cursor++], bits);
      }
    }
  }

  #lane(lane: Lane, bits: Bits): Op {
    const { last, format, channels } = lane;
    if (bits.read(1)) for (const channel of channels) channel.moving = !!bits.read(1);
    for (const channel of channels) {
      if (channel.moving) channel.advance(bits);
      else channel.velocity = 0;
    }
    const { op, entity, epoch, id } = last;
    if (id !== undefined) {
      lane.last = { op, entity, epoch, id: id + 1 };
      return lane.last;
    }
    let flags = channels.reduce((sum, { moving }, i) => sum | (moving ? FLAGS[i] : 0), 0);
    const parts = channels.map(({ value }, i) => (flags & FLAGS[i] ? value / units(format, i) : undefined));
    if (parts.slice(0, 3).some((axis = 0) => Math.abs(axis) > 1024)) flags |= wire.WIDE;
    return { op, entity, epoch, flags, x: parts[0], progress: parts[7], parts };
  }
}
