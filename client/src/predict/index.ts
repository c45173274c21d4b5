// Predicts the entities that this client drives by inputs. It is a plugin, for room types that have inputs.
import type { Copy } from "../copy.ts";
import type { Delta } from "../delta.ts";
import { completed, roundInput } from "../input.ts";
import type { Transform } from "../interpolation.ts";
import { guarded } from "../listeners.ts";
import { add, length, lerp, nlerp, type Quat, scale, sub, type Vec3, vec3 } from "../math.ts";
import type { Body, Model } from "../model.ts";
import { type Sample, sizeOf } from "../packer.ts";
import { type Message, OP_INPUT, type ValueType } from "../protocol.ts";
import { Reader } from "../reader.ts";
import type { Session } from "../session.ts";
import type { Driver } from "../stepper.ts";
import { Writer } from "../writer.ts";
import { flattened } from "./flat.ts";

export { pitchOf } from "./pitch.ts";

/** Seconds of inputs kept for replay. */
const HISTORY = 5;
/** Seconds in which a misprediction shrinks by a factor of e on screen. */
const FADE = 0.1;
/** The smallest misprediction, in metres, that is reported. */
const MIN_CORRECTION = 0.05;

/** The entities that this client drives by inputs. */
class Predictions {
  readonly #session: Session;
  readonly #predictors = new Map<Copy, Predictor>();

  constructor(session: Session) {
    this.#session = session;
  }

  /** Applies the rest of a prediction record. */
  apply(copy: Copy | undefined, r: Reader, delta: Delta): void {
    const epoch = r.uint();
    const input = this.#session.contract.inputs.at(r.uint());
    const number = r.uint();
    const changes = r.bytes();
    if (!copy) return;
    if (!changes.length) {
      this.#end(copy);
      return;
    }
    let predictor = this.#predictors.get(copy);
    if (!predictor || predictor !== copy.driver || predictor.epoch !== epoch) {
      predictor = new Predictor(this.#session, copy, epoch, input);
      this.#predictors.set(copy, predictor);
      copy.drive(predictor);
    }
    const offset = predictor.reconcile(number, changes);
    if (offset && !copy.frozen && length(offset) >= MIN_CORRECTION * (this.#session.welcome.flat?.unit ?? 1)) {
      delta.reports.push({ kind: "correction", copy, correction: { offset } });
    }
  }

  /** A prediction ends with its connection, when its entity changes owner, or when another driver or none has it. */
  prune(newConnection: boolean): void {
    for (const [copy, predictor] of this.#predictors) {
      if (newConnection || copy.ownership?.player !== this.#session.me.id || copy.driver !== predictor) this.#end(copy);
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
  readonly #session: Session;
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

  constructor(session: Session, copy: Copy, epoch: number, input: Message) {
    this.#session = session;
    this.#copy = copy;
    this.epoch = epoch;
    this.#input = input;
  }

  get #model(): Model | undefined {
    const model = this.#session.models.get(this.#input.name);
    return model?.step.unloaded ? undefined : model;
  }

  get predicted(): Body {
    return this.#state;
  }

  /** Steps with the input as the server will decode it. */
  #step(input: Uint8Array): void {
    const { solids, contract, codec } = this.#session;
    this.#model?.step(solids.level, this.#state, codec.decode(input, this.#input.args), 1 / contract.tickRate);
  }

  /** Takes the server's state after an input, and replays the later ones. Returns how far that moved it. */
  reconcile(number: number, changes: Uint8Array): Vec3 | undefined {
    const history = this.#history;
    const before = this.#state.position;
    const decided = history.length - (this.#number - number);
    const { readParts } = this.#session.codec;
    const type = this.#input.reply as ValueType;
    const { flat } = this.#session.welcome;
    this.#confirmed = readParts(new Reader(changes), flat ? flattened(type) : type, this.#confirmed) as Body;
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
    const { limits, tickRate } = this.#session.contract;
    const { encode, same } = this.#session.codec;
    const before = structuredClone(this.#state);
    const chosen = completed(this.#input.args, model.choose(this.#copy.id, before));
    const input = encode(this.#input.args, chosen, this.#input.name, limits);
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

function install(session: Session): void {
  session.predictions = new Predictions(session);
}

/** The plugin for a room type that has inputs. */
export const predict: (session: never) => void = install;
