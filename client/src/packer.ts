// Writes updates in their packed form. It mirrors wire.Packer; docs/protocol.md has the format.
import { Grid } from "./grid.ts";
import { OP_KEEP, OP_STEP } from "./protocol.ts";
import { Writer } from "./writer.ts";

// How each item of a pack starts.
const NEXT_LANE = "1";
const STEP = "01";
const ACK = "001";
const END = "0001";
const LANE = "00001";
const STEPS = "000001";

const LANE_BITS = 6;
const MAX_CHANNELS = 64;
/** Keeps counts and residuals within what a code holds. */
const MAX_COUNT = 2 ** 48;
/** How many steps that move something a lane must sit out before another entity may take it. */
const STALE_AFTER = 64;
/** The most bytes that a keep or a pack adds to a long op, besides the format. */
const OVERHEAD = 6;

/** A move or an input, with how to pack it. */
export interface Sample {
  entity: number;
  epoch: number;
  /** An input's number. A move has none. */
  number?: number;
  /** Its long form. */
  op: Uint8Array;
  format: number[];
  /** By channel, in units; undefined for those that it does not carry. */
  values: (number | undefined)[];
  /** It must not be rounded, or has parts that a pack cannot say. */
  exact?: boolean;
}

/** Returns the most bytes that a long op with a format can add to an update. */
export const sizeOf = (op: Uint8Array, format: number[]): number => op.length + format.length + OVERHEAD;

/** Rounds halves up, as Go can too. */
export const nearest = (value: number): number => Math.floor(value + 0.5);

/** Returns an Exp-Golomb code, as a string of binary digits. */
function code(value: number, order: number): string {
  const digits = (value + 2 ** order).toString(2);
  return "0".repeat(digits.length - order - 1) + digits;
}

/** Predicts one number from its last two values, as the server does. */
class Channel {
  /** What it was last given; undefined until a keep has carried it. */
  value: number | undefined;
  count: number;
  velocity = 0;
  #size = 0;

  constructor(value?: number) {
    this.value = value;
    // A long op may round a value to single precision, so the count starts from there at both ends.
    this.count = nearest(Math.fround(value ?? 0));
  }

  /** Moves to a count, and returns the residual's code. Returns nothing if no code holds it. */
  advance(count: number): string | undefined {
    const residual = count - (this.count + this.velocity);
    if (!(Math.abs(count) + Math.abs(residual) < MAX_COUNT)) return undefined;
    const zigzag = residual < 0 ? -2 * residual - 1 : 2 * residual;
    const digits = code(zigzag, this.#size >> 2);
    this.velocity += residual;
    this.count = count;
    this.#size = (this.#size >> 1) + 2 * (zigzag.toString(2).length - 1);
    return digits;
  }
}

/** What a connection remembers of one entity's moves or inputs. */
interface Lane {
  last: Sample;
  channels: Channel[];
  /** A digit for each channel: whether the last item had a residual for it. */
  mask: string;
  usedAt: number;
}

/** Returns a lane's item for a sample, less its start, and advances the lane. Returns nothing if it needs a keep. */
function predict(lane: Lane, { values, number }: Sample): string | undefined {
  let mask = "";
  let codes = "";
  for (const [i, channel] of lane.channels.entries()) {
    const value = values[i];
    if (value === undefined || value === channel.value) {
      mask += 0;
      channel.velocity = 0;
      continue;
    }
    if (channel.value === undefined) return undefined;
    // A position is rounded toward the last one, so it never passes a floor or a bound that the entity stopped at.
    const toward = Math.min(Math.max(channel.count, Math.floor(value)), Math.ceil(value));
    const digits = channel.advance(!number && i < (values.length > 5 ? 3 : 2) ? toward : nearest(value));
    if (!digits) return undefined;
    mask += 1;
    codes += digits;
    channel.value = value;
  }
  const same = mask === lane.mask;
  lane.mask = mask;
  return same ? `0${codes}` : `1${mask}${codes}`;
}

/** Writes one connection's updates. Every update that it returns must reach the server, in order. */
export class Packer {
  readonly grid = new Grid();
  readonly #step: number;
  readonly #update = new Writer();
  readonly #lanes: Lane[] = [];
  readonly #tick = new Channel();
  readonly #delay = new Channel();
  /** The open pack's bits, as binary digits. */
  #pack = "";
  /** The lane that NEXT_LANE means. */
  #cursor = 0;
  #steps = 0;

  /** A step lasts a number of microseconds. */
  constructor(step: number) {
    this.#step = step;
  }

  /** The bytes of the update so far. */
  get length(): number {
    return this.#update.length + Math.ceil(this.#pack.length / 8);
  }

  /** Ends the open pack, and returns the update to add long ops to or to take. */
  long(): Writer {
    if (this.#pack) {
      const pack = this.#pack + END;
      this.grid.bytes += Math.ceil(pack.length / 8);
      for (let i = 0; i < pack.length; i += 8)
        this.#update.byte(Number.parseInt(pack.slice(i, i + 8).padEnd(8, "0"), 2));
    }
    this.#pack = "";
    this.#cursor = 0;
    return this.#update;
  }

  #item(digits: string): void {
    this.#pack = (this.#pack || "1") + digits;
  }

  /** Adds an ack, whose microseconds are rounded to a millisecond. */
  ack(tick: number, micros: number): void {
    this.#item(ACK + this.#tick.advance(tick) + this.#delay.advance(nearest(micros / 1000)));
    this.#delay.velocity = 0;
  }

  /** Adds a step in which nothing moved. */
  idle(micros: number): void {
    this.grid.advance(micros);
    if (micros % this.#step) this.long().byte(OP_STEP).int(micros);
    else this.#item(STEPS + code(micros / this.#step, 0));
    this.#cursor = 0;
  }

  /** Adds a step of one tick, and the moves and inputs that cover it. */
  step(samples: Sample[]): void {
    this.#item(STEP);
    this.#cursor = 0;
    this.#steps++;
    for (const sample of samples) this.sample(sample);
    this.grid.advance(this.#step);
  }

  /** Adds a move or an input. Only an input for a set may come outside a step. */
  sample(sample: Sample): void {
    const { op, format, values, number } = sample;
    const index = format.length > MAX_CHANNELS ? -1 : this.#laneFor(sample.entity);
    if (index < 0) {
      this.long().raw(op);
      return;
    }
    const lane: Lane | undefined = this.#lanes[index];
    const last = lane?.last;
    const continues = last?.entity === sample.entity && last.epoch === sample.epoch && `${last.format}` === `${format}`;
    const follows = continues && !sample.exact && (number ?? 1) === (last.number ?? 0) + 1;
    const digits = follows && predict(lane, sample);
    // What would be longer than the long op goes as that.
    if (digits && digits.length <= 8 * op.length) {
      this.#item((index === this.#cursor ? NEXT_LANE : LANE + index.toString(2).padStart(LANE_BITS, "0")) + digits);
      this.#cursor = index + 1;
      lane.last = sample;
      lane.usedAt = this.#steps;
      return;
    }
    const channels = values.map((value, i) =>
      continues && value === undefined ? lane.channels[i] : new Channel(value),
    );
    for (const channel of channels) channel.velocity = 0;
    this.#lanes[index] = { last: sample, channels, mask: "0".repeat(values.length), usedAt: this.#steps };
    this.grid.bytes += op.length;
    this.long().byte(OP_KEEP).byte(index).bytes(Uint8Array.from(format)).raw(op);
  }

  /** Returns the lane for an entity, or -1 if all are in use. */
  #laneFor(entity: number): number {
    const lanes = this.#lanes;
    const index = lanes.findIndex((lane) => lane.last.entity === entity);
    if (index >= 0) return index;
    if (lanes.length < 2 ** LANE_BITS) return lanes.length;
    return lanes.findIndex((lane) => this.#steps - lane.usedAt > STALE_AFTER);
  }
}
