// A game's steps, which `umpire gen` compiles from Go, as "umpire-client/steps". The generated client is its only user.
import type { Level } from "../collision/level.ts";
import type { ValueType } from "../protocol.ts";
import { Reader } from "../reader.ts";
import type { Session } from "../session.ts";
import { readValue, writeValue } from "../values.ts";
import { Writer } from "../writer.ts";
import { fetchModule } from "./fetch.ts";
import { Instance, OP_HASH, OP_STEP, roomSolids } from "./instance.ts";
import { answerThrough } from "./meshes.ts";
import { PROGRESS, Progress } from "./progress.ts";
import { report, stepsError } from "./report.ts";
import { SetPlayer } from "./set.ts";

/**
 * A step that was written in Go. It changes `state` in place, and leaves alone what Go's type does not have.
 * It returns false, and changes nothing, until the module is in, or if the step panics.
 */
export type GoStep<State, Input> = (level: Level, state: State, input: Input, dt: number) => boolean;

/** The step of a set. It is only for `room.predict`, since the module itself runs it. */
export type SetStep<State, Input> = (level: Level, state: State, input: Input, dt: number) => never;

/** How many times a module that crashes is started again. */
const RESTARTS = 3;

/** A game's steps, for all the rooms of a page. It starts to load when it is made. @internal */
export class StepModule {
  /** Resolves once the steps can run. */
  readonly ready: Promise<void>;
  /** Each function that it has given out, with its number in the module if it is a set's. */
  readonly #bound = new Map<{ unloaded?: boolean }, number | undefined>();
  readonly #progress = new Progress();
  #instance: Instance | undefined;
  #restarts = 0;
  /** Whether the page has joined a room that has steps. */
  #needed = false;

  /** The hash is the one that the module must have been built with. */
  constructor(url: URL, hash: string) {
    this.ready = fetchModule(url, () => this.#needed).then((module) => this.#start(module, url, hash));
    this.ready.catch((error) => this.#giveUp(error));
  }

  #giveUp(error: unknown): void {
    this.#progress.enter("unplayable");
    report(error);
  }

  async #start(module: WebAssembly.Module, url: URL, hash: string): Promise<void> {
    const other = () =>
      stepsError(`${url} is not the module that this page was built with: run \`umpire gen\`, and build again`);
    if (!WebAssembly.Module.exports(module).some(({ name }) => name === "answer")) throw other();
    const instance = await Instance.start(module, () => {
      this.#use(undefined);
      if (this.#restarts++ < RESTARTS) this.#start(module, url, hash).catch((error) => this.#giveUp(error));
      else this.#giveUp(stepsError("the game's steps keep crashing, so this page no longer runs them"));
    });
    if (new TextDecoder().decode(instance.ask(new Writer().uint(OP_HASH))) !== hash) throw other();
    this.#use(instance);
    this.#progress.enter("ready");
  }

  #use(instance: Instance | undefined): void {
    this.#instance = instance;
    for (const step of this.#bound.keys()) step.unloaded = !instance;
  }

  /** Returns the module's function of a number, which is the step of an input or a controller. */
  bindStep(name: string, fn: number, stateType: ValueType, inputType: ValueType): GoStep<object, unknown> {
    const step = (level: Level, state: object, input: unknown, dt: number) => {
      const instance = this.#instance;
      if (!instance) return false;
      const request = new Writer().uint(OP_STEP).uint(fn).uint(instance.mirror(level)).float(dt, 8);
      writeValue(request, stateType, state, `the state of ${name}`);
      writeValue(request, inputType, input, `the input of ${name}`);
      const reply = instance.ask(request);
      if (!reply?.[0]) return false;
      assign(state, readValue(new Reader(reply.subarray(1)), stateType), stateType);
      return true;
    };
    return this.#keep(step, undefined);
  }

  /** Returns what stands for the module's function of a number, which is the step of a set. */
  bindSet(name: string, fn: number): SetStep<object, unknown> {
    const step = () => {
      throw stepsError(`${name} is the step of a set, which cannot be called: pass it to room.predict`);
    };
    return this.#keep(step, fn);
  }

  #keep<T extends object>(step: T, set: number | undefined): T {
    this.#bound.set(Object.assign(step, { unloaded: !this.#instance }), set);
    return step;
  }

  /** Holds a session whose level has a mesh until the module is in, and has its function of a number answer for that level. */
  meshes(session: Session, fn: number): void {
    const { level } = session.solids;
    const loading = Promise.resolve(session.loading).then(async () => {
      if (!level.asset?.meshes) return;
      this.#needed = true;
      await this.ready;
      answerThrough(level, fn, () => this.#instance);
    });
    loading.catch(() => {}); // A join that has ended no longer waits for it.
    session.loading = loading;
  }

  /** Plays the sets of a session, whose room type has these steps, and lets the status overlay see what it waits for. */
  plugin(session: Session, steps: Record<string, object>): void {
    this.#needed = true;
    Object.assign(session.self, { [PROGRESS]: this.#progress });
    const players = new Map<number, SetPlayer>();
    session.contract.inputs.all.forEach((declared, index) => {
      const fn = this.#bound.get(steps[declared.name]);
      if (fn !== undefined) players.set(index, new SetPlayer(session, declared, fn));
    });
    if (!players.size) return;
    roomSolids.set(session.solids.level, session.solids);
    session.onSet = (index, frame) => players.get(index)?.receive(this.#instance, frame);
    session.onFrame.add(() => {
      for (const player of players.values()) player.update(this.#instance);
    });
  }
}

/** Copies a value into the objects that a state already has, which may be a control's, or another library's vectors. */
function assign(into: object, from: unknown, type: ValueType): void {
  if (type.kind !== "struct") {
    Object.assign(into, from);
    return;
  }
  for (const { name, type: part } of type.fields ?? []) {
    const value = Reflect.get(from as object, name);
    if (["struct", "vector", "rotation"].includes(part.kind)) assign(Reflect.get(into, name), value, part);
    else Object.assign(into, { [name]: value });
  }
}
