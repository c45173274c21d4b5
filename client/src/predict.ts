import type { Level } from "./collision/level.ts";
import type { Contract } from "./contract.ts";
import type { Copy } from "./copy.ts";
import type { Delta } from "./delta.ts";
import { roundInput } from "./input.ts";
import type { Transform } from "./interpolation.ts";
import { guarded } from "./listeners.ts";
import { add, length, lerp, nlerp, type Quat, scale, sub, type Vec3, vec3 } from "./math.ts";
import { type Sample, sizeOf } from "./packer.ts";
import { type Message, OP_INPUT, type ValueType } from "./protocol.ts";
import { Reader } from "./reader.ts";
import type { Driver } from "./stepper.ts";
import { decode, encode, readParts, same } from "./values.ts";
import { Writer } from "./writer.ts";

/** Advances `state` by `dt` seconds, exactly as the server's step does. It must change nothing else. */
export type Step<State, Input> = (level: Level, state: State, input: Input, dt: number) => void;

/** The fields of a state that the SDK understands. */
interface Body {
  position: Vec3;
  rotation?: Quat;
  airborne?: boolean;
}

/** How a game plays one of the schema's inputs. @internal */
export interface Model {
  /** One that is compiled from Go is unloaded while its module is not running. */
  step: Step<Body, unknown> & { unloaded?: boolean };
  choose(entity: number, state: Body): unknown;
}

/** Seconds of inputs kept for replay. */
const HISTORY = 5;
/** Seconds in which a misprediction shrinks by a factor of e on screen. */
const FADE = 0.1;
/** The smallest misprediction, in metres, that is reported. */
const MIN_CORRECTION = 0.05;

/** The entities that this client drives by inputs, and how the game plays them. @internal */
export class Predictions {
  /** By the input's name. */
  readonly models = new Map<string, Model>();
  readonly contract: Contract;
  readonly level: Level;
  readonly #player: number;
  readonly #predictors = new Map<Copy, Predictor>();

  constructor(player: number, contract: Contract, level: Level) {
    this.#player = player;
    this.contract = contract;
    this.level = level;
  }

  /** Applies the rest of a prediction record. */
  apply(copy: Copy | undefined, r: Reader, delta: Delta): void {
    const epoch = r.uint();
    const input = this.contract.inputs.at(r.uint());
    const number = r.uint();
    const changes = r.bytes();
    if (!copy) return;
    if (!changes.length) {
      this.#end(copy);
      return;
    }
    let predictor = this.#predictors.get(copy);
    if (!predictor || predictor !== copy.driver || predictor.epoch !== epoch) {
      predictor = new Predictor(this, copy, epoch, input);
      this.#predictors.set(copy, predictor);
      copy.drive(predictor);
    }
    const offset = predictor.reconcile(number, changes);
    if (offset && !copy.frozen && length(offset) >= MIN_CORRECTION) {
      delta.reports.push({ kind: "correction", copy, correction: { offset } });
    }
  }

  /** A prediction ends with its connection, when its entity changes owner, or when another driver or none has it. */
  prune(newConnection: boolean): void {
    for (const [copy, predictor] of this.#predictors) {
      if (newConnection || copy.ownership?.player !== this.#player || copy.driver !== predictor) this.#end(copy);
    }
  }

  #end(copy: Copy): void {
    if (copy.driver === this.#predictors.get(copy)) copy.drive(undefined);
    this.#predictors.delete(copy);
  }
}

/** Predicts an input-driven entity through one epoch. */
class Predictor implements Driver {
  readonly epoch: number;
  readonly #predictions: Predictions;
  readonly #copy: Copy;
  readonly #input: Message;
  /** The server's last state. */
  #confirmed = {} as Body;
  #state = this.#confirmed;
  /** Of the last input sent. */
  #number = 0;
  /** The inputs up to that one which the server has yet to decide. */
  readonly #history: Uint8Array[] = [];
  /** From the predicted position to the drawn one. */
  #offset = vec3();
  /** Where it was drawn at the end of the step before last. */
  #previous: Body | undefined;

  constructor(predictions: Predictions, copy: Copy, epoch: number, input: Message) {
    this.#predictions = predictions;
    this.#copy = copy;
    this.epoch = epoch;
    this.#input = input;
  }

  get #model(): Model | undefined {
    const model = this.#predictions.models.get(this.#input.name);
    return model?.step.unloaded ? undefined : model;
  }

  get predicted(): Body {
    return this.#state;
  }

  /** Steps with the input as the server will decode it. */
  #step(input: Uint8Array): void {
    const { level, contract } = this.#predictions;
    this.#model?.step(level, this.#state, decode(input, this.#input.args), 1 / contract.tickRate);
  }

  /** Takes the server's state after an input, and replays the later ones. Returns how far that moved it. */
  reconcile(number: number, changes: Uint8Array): Vec3 | undefined {
    const history = this.#history;
    const before = this.#state.position;
    const decided = history.length - (this.#number - number);
    this.#confirmed = readParts(new Reader(changes), this.#input.reply as ValueType, this.#confirmed) as Body;
    if (decided < 0) return undefined; // too old to replay from
    history.splice(0, decided);
    this.#state = structuredClone(this.#confirmed);
    for (const input of history) guarded(() => this.#step(input));
    if (!before || !this.#model) return undefined;
    const offset = sub(this.#state.position, before);
    this.#offset = sub(this.#offset, offset);
    return offset;
  }

  #shown(): Body {
    const { position, rotation } = this.#state;
    return { position: add(position, this.#offset), rotation: { ...rotation } as Quat };
  }

  beforeStep(dt: number): void {
    this.#previous = this.#shown();
    this.#offset = scale(this.#offset, Math.exp(-dt / FADE));
  }

  afterStep(room: number): Sample | undefined | false {
    const model = this.#model;
    if (!model || this.#copy.frozen) return undefined;
    const { limits, tickRate } = this.#predictions.contract;
    const before = structuredClone(this.#state);
    const input = encode(this.#input.args, model.choose(this.#copy.id, before), this.#input.name, limits);
    const { format, values } = roundInput(this.#input.args, input);
    const { epoch } = this;
    const entity = this.#copy.id;
    const number = this.#number + 1;
    const op = new Writer().byte(OP_INPUT).entity(entity).uint(epoch).uint(number).bytes(input).take();
    if (sizeOf(op, format) > room) return false;
    this.#step(input);
    if (!before.airborne && same(before, this.#state)) return undefined;
    this.#number = number;
    this.#history.push(input);
    if (this.#history.length > HISTORY * tickRate) this.#history.shift();
    return { entity, epoch, number, op, format, values };
  }

  draw(out: Transform, blend: number): void {
    this.#copy.interpolate(out);
    if (!this.#model) return;
    const to = this.#shown();
    const from = this.#previous ?? to;
    Object.assign(out.position, lerp(from.position, to.position, blend));
    if (this.#state.rotation) Object.assign(out.rotation, nlerp(from.rotation as Quat, to.rotation as Quat, blend));
  }
}
