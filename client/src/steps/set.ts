import type { Copy } from "../copy.ts";
import type { Effect } from "../effect.ts";
import { UmpireError } from "../index.ts";
import { completed, roundInput } from "../input.ts";
import { guarded } from "../listeners.ts";
import { length, type Vec3 } from "../math.ts";
import { sizeOf } from "../packer.ts";
import { type Message, OP_INPUT, type ValueType } from "../protocol.ts";
import { Reader } from "../reader.ts";
import type { Session } from "../session.ts";
import type { Uplink } from "../uplink.ts";
import { encode, readValue } from "../values.ts";
import { Writer } from "../writer.ts";
import { type Instance, OP_ADVANCE, OP_OPEN, OP_RECEIVE } from "./instance.ts";
import { Member, type Prediction } from "./member.ts";

/** The smallest misprediction, in metres, that is reported. */
const MIN_CORRECTION = 0.05;
/** The bit of a frame's first byte that says that it needs no earlier one. */
const WHOLE = 1;
/** The epoch of an input for a set, whose number is the tick that it is for. */
const STAMPED = 0;
/** The most seconds by which the time being drawn is taken to have moved since the last frame. */
const MAX_FRAME = 0.1;

/** What has been read of the member in hand. They are reused, since every frame reads every member. */
const PREDICTION: Prediction = {
  position: { x: 0, y: 0, z: 0 },
  rotation: { x: 0, y: 0, z: 0, w: 1 },
  turns: false,
  reset: false,
};
const OFFSET: Vec3 = { x: 0, y: 0, z: 0 };

function readInto(r: Reader, v: Vec3): void {
  v.x = r.float(8);
  v.y = r.float(8);
  v.z = r.float(8);
}

/** A room's side of one set. The module predicts; this passes it frames, time and inputs, and shows what it answers. */
export class SetPlayer {
  readonly #session: Session;
  readonly #declared: Message;
  readonly #function: number;
  /** Since the last whole one, for a module that has yet to start. */
  #frames: { tick: number; bytes: Uint8Array }[] = [];
  /** How many of those the predictor has. */
  #given = 0;
  /** The connection that the frames are of. */
  #uplink: Uplink | undefined;
  #predictor: { instance: Instance; handle: number } | undefined;
  readonly #members = new Map<Copy, Member>();
  #answers = 0;
  /** For requests and inputs, each of which is taken before the next is begun. */
  readonly #writer = new Writer();
  /** The last tick that inputs were sent for. A predictor that replaces one that crashed asks for earlier ones. */
  #sentTick = 0;
  #advancedAt = Infinity;

  /** The function is the step's number in the module. */
  constructor(session: Session, declared: Message, fn: number) {
    this.#session = session;
    this.#declared = declared;
    this.#function = fn;
  }

  /** Takes the set's frame from the sync that is being applied. */
  receive(instance: Instance | undefined, frame: Uint8Array): void {
    this.#follow(instance);
    if (frame[0] & WHOLE) {
      this.#frames = [];
      this.#given = 0;
    }
    this.#frames.push({ tick: this.#session.tick, bytes: frame.slice() });
    this.#follow(instance);
  }

  /** Sees that there is a predictor for this connection in this instance, with every frame. */
  #follow(instance: Instance | undefined): void {
    const { stepper, welcome } = this.#session;
    const reconnected = stepper.uplink && stepper.uplink !== this.#uplink;
    if (reconnected) {
      this.#uplink = stepper.uplink;
      this.#frames = [];
      this.#sentTick = 0;
    }
    if (reconnected || this.#predictor?.instance !== instance) {
      // A predictor that is opened under the handle of another takes over the effects that it has fired.
      if (this.#predictor?.instance !== instance) {
        this.#predictor?.instance.close(this.#predictor.handle);
        this.#predictor = instance && { instance, handle: instance.handleFor(this) };
      }
      this.#given = 0;
      instance?.ask(this.#request(OP_OPEN).uint(this.#function).uint(welcome.tickRate).uint(welcome.framesPerSync));
    }
    while (instance && this.#given < this.#frames.length) {
      const { tick, bytes } = this.#frames[this.#given++];
      const refusal = instance.ask(this.#request(OP_RECEIVE).uint(tick).raw(bytes));
      if (!refusal?.length) continue;
      throw new UmpireError("protocol", `the server sent a malformed message: ${new TextDecoder().decode(refusal)}`);
    }
  }

  #request(op: number): Writer {
    this.#writer.length = 0; // A module that has crashed takes nothing.
    return this.#writer.uint(op).uint(this.#predictor?.handle ?? 0);
  }

  /** Brings the set to the present, before the frame's steps. With no instance its members are drawn as other entities are. */
  update(instance: Instance | undefined): void {
    this.#follow(instance);
    const { host, playhead, solids } = this.#session;
    const now = host.now();
    // The playhead moves after the steps, and so is a frame behind.
    const elapsed = Math.max(now - this.#advancedAt, 0);
    const drawn = playhead.time + Math.min(elapsed, MAX_FRAME);
    this.#advancedAt = now;
    let reply: Uint8Array | undefined;
    if (instance) {
      const request = this.#request(OP_ADVANCE).uint(instance.mirror(solids.level)).float(now, 8).float(drawn, 8);
      const outer = instance.chooser;
      const sent = this.#sentTick;
      instance.chooser = (member) => this.#press(new Reader(member), sent);
      reply = instance.ask(request);
      instance.chooser = outer;
    }
    this.#answers++;
    if (reply) this.#show(new Reader(reply), elapsed);
    else this.#dropAbsent(elapsed);
  }

  /** Asks the game for a member's input and sends it, if its tick is after `sent`. Returns it as the server will decode it. */
  #press(question: Reader, sent: number): Uint8Array | undefined {
    const { models, contract, scene, stepper } = this.#session;
    const { name, args, reply } = this.#declared;
    const entity = question.entity();
    const tick = question.uint();
    const model = models.get(name);
    if (!model || tick <= sent || !scene.entities.has(entity)) return undefined;
    this.#sentTick = tick;
    let pressed: Uint8Array | undefined;
    guarded(() => {
      const chosen = model.choose(entity, readValue(question, reply as ValueType) as never);
      const input = encode(args, completed(args, chosen), name, contract.limits);
      const { format, values } = roundInput(args, input);
      const op = this.#writer.byte(OP_INPUT).entity(entity).uint(STAMPED).uint(tick).bytes(input).take();
      const { uplink } = stepper;
      // It joins the update at once, so that a call follows the inputs that were made before it.
      if (uplink && !uplink.backedUp) {
        uplink.check(op, name);
        uplink.makeRoom(sizeOf(op, format));
        uplink.packer.sample({ entity, epoch: STAMPED, number: tick, op, format, values });
      }
      pressed = input;
    });
    return pressed;
  }

  /** Takes the answer to an advance. The game hears of it once every member is in its place. */
  #show(r: Reader, elapsed: number): void {
    const { playhead, replica, scene } = this.#session;
    const predicting = r.byte();
    PREDICTION.turns = !!r.byte();
    const corrections: [id: number, offset: Vec3, reset: boolean][] = [];
    for (let n = r.uint(); n > 0; n--) {
      const id = r.entity();
      readInto(r, PREDICTION.position);
      readInto(r, PREDICTION.rotation);
      PREDICTION.rotation.w = r.float(8);
      readInto(r, OFFSET);
      const reset = !!r.byte();
      PREDICTION.reset = reset;
      const state = r.bytes();
      const copy = replica.copies.get(id);
      if (!copy) continue;
      const member = this.#members.get(copy) ?? new Member(copy, playhead, this.#declared.reply as ValueType);
      member.place(predicting ? PREDICTION : undefined, state, elapsed);
      member.answer = this.#answers;
      this.#members.set(copy, member);
      copy.member = member;
      if (reset || length(OFFSET) >= MIN_CORRECTION) corrections.push([id, { ...OFFSET }, reset]);
    }
    this.#dropAbsent(elapsed);
    for (const [id, offset, reset] of corrections) {
      const entity = scene.entities.get(id);
      if (entity) scene.on.correction.emit(entity, reset ? { offset, reset } : { offset });
    }
    for (let n = r.uint(); n > 0; n--) {
      const effect: Effect = {
        name: r.string(),
        a: r.entity(),
        b: r.entity(),
        position: r.vec(8),
        strength: r.float(8),
      };
      scene.on.effect.emit(effect);
    }
  }

  /** Lets go of the members that the last answer lacked, once they have faded into the past. */
  #dropAbsent(elapsed: number): void {
    for (const [copy, member] of this.#members) {
      if (member.answer === this.#answers) continue;
      // One that has gone keeps its last state, as it keeps its values.
      const present = copy.groupCount > 0;
      if (present && copy.member === member) copy.member = undefined;
      if (!present || !member.place(undefined, undefined, elapsed)) this.#members.delete(copy);
    }
  }
}
