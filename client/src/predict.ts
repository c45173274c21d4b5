import type { Level } from "./collision/level.ts";
import type { Entity } from "./entity.ts";
import type { Transform } from "./interpolation.ts";
import { guarded } from "./listeners.ts";
import { add, length, lerp, nlerp, type Quat, scale, sub, type Vec3, vec3 } from "./math.ts";
import type { Report } from "./private.ts";
import { type Message, OP_INPUT, type ValueType } from "./protocol.ts";
import { Reader } from "./reader.ts";
import type { Session } from "./session.ts";
import type { Driver } from "./stepper.ts";
import { decode, encode, readParts, same } from "./values.ts";
import type { Writer } from "./writer.ts";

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
  step: Step<Body, unknown>;
  choose(entity: Entity, state: Body): unknown;
}

/** Seconds of inputs kept for replay. */
const HISTORY = 5;
/** Seconds in which a misprediction shrinks by a factor of e on screen. */
const FADE = 0.1;
/** The smallest misprediction, in metres, that is reported. */
const MIN_CORRECTION = 0.05;
/** The most bytes that an input op takes besides its value. */
const HEADER = 32;

/** Predicts an input-driven entity through one epoch. @internal */
export class Predictor implements Driver {
  readonly entity: Entity;
  readonly epoch: number;
  readonly #session: Session;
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

  constructor(session: Session, entity: Entity, epoch: number, input: Message) {
    this.#session = session;
    this.entity = entity;
    this.epoch = epoch;
    this.#input = input;
  }

  get #model(): Model | undefined {
    return this.#session.models.get(this.#input.name);
  }

  get predicted(): Body {
    return this.#state;
  }

  /** Steps with the input as the server will decode it. */
  #step(input: Uint8Array): void {
    const { solids, welcome } = this.#session;
    this.#model?.step(solids.level, this.#state, decode(input, this.#input.args), 1 / welcome.tickRate);
  }

  /** Takes the server's state after an input, and replays the later ones. */
  reconcile(number: number, changes: Uint8Array): Report | undefined {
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
    return () => length(offset) >= MIN_CORRECTION && this.#session.on.correction.emit(this.entity, { offset });
  }

  #shown(): Body {
    const { position, rotation } = this.#state;
    return { position: add(position, this.#offset), rotation: { ...rotation } as Quat };
  }

  beforeStep(dt: number): void {
    this.#previous = this.#shown();
    this.#offset = scale(this.#offset, Math.exp(-dt / FADE));
  }

  afterStep(w: Writer, room: number): boolean {
    const model = this.#model;
    if (!model) return true;
    const { limits, tickRate } = this.#session.welcome;
    const before = structuredClone(this.#state);
    const input = encode(this.#input.args, model.choose(this.entity, before), this.#input.name, limits);
    if (w.length + input.length + HEADER > room) return false;
    this.#step(input);
    if (before.airborne || !same(before, this.#state)) {
      if (this.#history.push(input) > HISTORY * tickRate) this.#history.shift();
      w.byte(OP_INPUT)
        .entity(this.entity.id)
        .uint(this.epoch)
        .uint(++this.#number)
        .bytes(input);
    }
    return true;
  }

  draw(out: Transform, blend: number): void {
    const { playhead } = this.#session;
    this.entity.samples?.read(out, playhead.from, playhead.blend);
    if (!this.#model) return;
    const to = this.#shown();
    const from = this.#previous ?? to;
    Object.assign(out.position, lerp(from.position, to.position, blend));
    if (this.#state.rotation) Object.assign(out.rotation, nlerp(from.rotation as Quat, to.rotation as Quat, blend));
  }
}

/** Applies a prediction record. @internal */
export function predict(session: Session, r: Reader): Report | undefined {
  const entity = session.entities.get(r.entity());
  const epoch = r.uint();
  const input = session.inputs.at(r.uint());
  const number = r.uint();
  const changes = r.bytes();
  if (!entity) return undefined;
  let { driver } = entity;
  if (!changes.length) {
    if (driver instanceof Predictor) session.drive(entity, undefined);
    return undefined;
  }
  if (!(driver instanceof Predictor && driver.epoch === epoch)) driver = new Predictor(session, entity, epoch, input);
  session.drive(entity, driver);
  return (driver as Predictor).reconcile(number, changes);
}
