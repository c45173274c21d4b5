import type { Copy } from "../copy.ts";
import { identity, type Playhead, type Transform } from "../interpolation.ts";
import { addScaled, nlerp, product, type Quat, scale, sub, type Vec3, vec3 } from "../math.ts";
import type { ValueType } from "../protocol.ts";
import type { Driver } from "../stepper.ts";
import { decode } from "../values.ts";

/** The seconds that an entity takes to go between the past and the prediction, as in bot/handover.go. */
const HANDOVER = 0.5;
const NO_TURN: Quat = { x: 0, y: 0, z: 0, w: 1 };
const SCRATCH = identity();

/** Where the module has predicted a member. */
export interface Prediction {
  position: Vec3;
  rotation: Quat;
  /** Whether the set's states have a rotation. */
  turns: boolean;
  /** It does not follow from the last one. */
  reset: boolean;
}

/** Draws a member of a set, and fades the difference as that begins or ceases to be predicted. */
export class Member implements Driver {
  /** The number of the last answer that had it. */
  answer = 0;
  readonly #copy: Copy;
  readonly #playhead: Playhead;
  readonly #type: ValueType;
  readonly #position = vec3();
  readonly #rotation = { ...NO_TURN };
  #turns = false;
  #ahead = false;
  #encoded: Uint8Array | undefined;
  #state: unknown;
  /** What is left to fade: a share of a difference. */
  #share = 0;
  #offset = vec3();
  #turn = NO_TURN;
  /** The count of teleports in what was last drawn. Nothing is faded across one. */
  #life: number | undefined;

  constructor(copy: Copy, playhead: Playhead, type: ValueType) {
    this.#copy = copy;
    this.#playhead = playhead;
    this.#type = type;
    this.#life = this.#lifeAt(!!copy.driver);
  }

  /**
   * Takes a frame, some seconds after the last. With no prediction it is drawn in the past, and with
   * no state it has left the set. Returns whether it still draws the entity.
   */
  place(prediction: Prediction | undefined, state: Uint8Array | undefined, elapsed: number): boolean {
    const copy = this.#copy;
    // One that has just come has nothing to fade from.
    const hasPast = copy.enteredAt < this.#playhead.from + this.#playhead.blend;
    const switched = !!prediction !== this.#ahead || prediction?.reset;
    const was = switched && hasPast && elapsed <= HANDOVER ? copy.draw() : undefined;

    this.#ahead = !!prediction;
    this.#encoded = state;
    this.#state = undefined;
    if (prediction) {
      Object.assign(this.#position, prediction.position);
      Object.assign(this.#rotation, prediction.rotation);
      this.#turns = prediction.turns;
    }
    const life = this.#lifeAt(this.#ahead);
    this.#share = switched || life !== this.#life ? 0 : Math.max(this.#share - elapsed / HANDOVER, 0);
    if (was && life === this.#life) this.#fadeFrom(was);
    this.#life = life;

    // Another driver, such as its owner's control, has the better claim to one that is not predicted.
    const draws = this.#ahead || (this.#share > 0 && (copy.driver ?? this) === this);
    if (draws) copy.drive(this);
    else if (copy.driver === this) copy.drive(undefined);
    return draws;
  }

  #fadeFrom(was: Transform): void {
    this.draw(SCRATCH);
    const { position, rotation } = SCRATCH;
    this.#offset = sub(was.position, position);
    this.#turn = product(was.rotation, { ...scale(rotation, -1), w: rotation.w });
    this.#share = 1;
  }

  #lifeAt(ahead: boolean): number | undefined {
    return this.#copy.samples?.read(SCRATCH, ahead ? this.#playhead.newest : this.#playhead.from, 0);
  }

  get predicted(): unknown {
    this.#state ??= this.#encoded && decode(this.#encoded, this.#type);
    return this.#state;
  }

  // A set keeps its own ticks, so the page's steps ask nothing of it.
  beforeStep(): void {}

  afterStep(): undefined {
    return undefined;
  }

  draw(out: Transform): void {
    // The playhead moves after `place`, and may have reached a teleport.
    const share = this.#share && (this.#ahead || this.#lifeAt(false) === this.#life) ? this.#share : 0;
    this.#copy.interpolate(out);
    if (this.#ahead) {
      Object.assign(out.position, this.#position);
      if (this.#turns) Object.assign(out.rotation, this.#rotation);
    }
    if (!share) return;
    Object.assign(out.position, addScaled(out.position, this.#offset, share));
    Object.assign(out.rotation, product(nlerp(NO_TURN, this.#turn, share), out.rotation));
  }
}
