// For a game's tests, as "umpire-client/testing". It is not in the bundle that players load.
import { type Collider, Level } from "./index.ts";
import type { Step } from "./model.ts";
import type { Flat, ValueType } from "./protocol.ts";
import { Reader } from "./reader.ts";
import { decode, readParts } from "./values.ts";

/** Where a TypeScript step first parts from the Go one. */
export interface Difference {
  /** Counted from 0. */
  step: number;
  /** A path into the state, such as "velocity.y". */
  field: string;
  go: unknown;
  typescript: unknown;
  /** What both were given. */
  before: unknown;
  input: unknown;
}

/** What gametest.Record writes. Values are in the wire's encoding, as base64. */
interface Recording {
  input: { args: ValueType; reply: ValueType };
  dt: number;
  levelType: ValueType;
  level: string;
  flat?: Flat;
  /** By place in the level. */
  oneWay?: Record<number, number>;
  blocks?: Record<number, number>;
  start: string;
  steps: [input: string, changes: string][] | null;
}

const bytes = (base64: string) => Uint8Array.from(atob(base64), (c) => c.charCodeAt(0));

/**
 * Replays the JSON from Go's `gametest.Record`, and returns the first difference, if there is one.
 * Each step starts from Go's state. Numbers may differ by `tolerance`.
 */
export function firstDifference<State, Input>(
  recording: string,
  step: Step<State, Input>,
  tolerance = 0,
): Difference | undefined {
  const run = JSON.parse(recording) as Recording;
  if (!run.steps?.length) throw new Error("the recording has no steps: make it with gametest.Record");
  const level = new Level();
  level.flat = run.flat;
  for (const [i, collider] of (decode(bytes(run.level), run.levelType) as Collider[]).entries()) {
    level.add({ ...collider, oneWay: run.oneWay?.[i], blocks: run.blocks?.[i] });
  }
  let before = decode(bytes(run.start), run.input.reply);
  for (const [index, [sent, changes]] of run.steps.entries()) {
    const input = decode(bytes(sent), run.input.args);
    const after = readParts(new Reader(bytes(changes)), run.input.reply, before);
    const state = structuredClone(before) as State;
    const ran: unknown = step(level, state, structuredClone(input) as Input, run.dt);
    if (ran === false && "unloaded" in step)
      throw new Error(`step ${index} did not run: await stepsReady, or look for its panic`);
    const found = compare(after, state, [], tolerance);
    if (found) return { step: index, ...found, before, input };
    before = after;
  }
  return undefined;
}

function compare(
  go: unknown,
  typescript: unknown,
  path: string[],
  tolerance: number,
): Pick<Difference, "field" | "go" | "typescript"> | undefined {
  if (go && typescript && typeof go === "object" && typeof typescript === "object") {
    for (const key of "length" in go ? ["length", ...Object.keys(go)] : Object.keys(go)) {
      const found = compare(Reflect.get(go, key), Reflect.get(typescript, key), [...path, key], tolerance);
      if (found) return found;
    }
    return undefined;
  }
  const close = typeof go === "number" && typeof typescript === "number" && Math.abs(go - typescript) <= tolerance;
  return close || Object.is(go, typescript) ? undefined : { field: path.join("."), go, typescript };
}
