import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  type Correction,
  type Entity,
  type Step,
  type Vec3,
  type WalkInput,
  type WalkState,
  walk,
} from "../src/index.ts";
import * as wire from "../src/protocol.ts";
import { firstDifference } from "../src/testing.ts";
import { Writer } from "../src/writer.ts";
import { ME, type Records, Rig, ROOM, records, THING, thrown, welcome } from "./rig.ts";

const state: wire.ValueType = {
  kind: "struct",
  fields: [
    { name: "position", type: { kind: "vector" } },
    { name: "airborne", type: { kind: "bool" } },
  ],
};
const schema = { ...welcome.schema, inputs: [{ name: "slide", args: { kind: "float32" } as const, reply: state }] };

/** Moves by the input in each step. */
const slide: Step<{ position: Vec3 }, number> = (_, { position }, by) => {
  position.x += by;
};

/** Adds a prediction that marks the position, and `airborne` if it is given. */
function predicted(to: Records, epoch: number, number: number, x: number, airborne?: boolean): Records {
  const changes = new Writer().byte(airborne === undefined ? 1 : 3).vec({ x, y: 0, z: 0 }, 8);
  if (airborne !== undefined) changes.byte(+airborne);
  return to.byte(wire.TAG_PREDICTION).entity(THING).uint(epoch).uint(0).uint(number).bytes(changes.take());
}

const scene = () =>
  records()
    .base()
    .add(1, THING)
    .enter(THING, { $owner: { player: ME, may: 0 } }, 0);

async function start(by = 1, airborne = false) {
  const rig = new Rig();
  const joining = rig.join();
  await rig.line.accept(predicted(scene(), 1, 0, 0, airborne), { schema, plugins: ["predict"] });
  const room = await joining;
  const game = { by, x: 0, corrections: [] as Correction[] };
  room.predict("slide", slide, (_, { position }) => {
    game.x = position.x;
    return game.by;
  });
  room.onCorrection((_, correction) => game.corrections.push(correction));
  const inputs = () => rig.line.ops("input").map(({ epoch, id }) => [epoch, id]);
  return { rig, room, game, inputs, thing: room.entities.get(THING) as Entity };
}

describe("prediction", () => {
  test("numbers its inputs, draws ahead of the server, and is not corrected by a state that agrees", async () => {
    const { rig, room, game, inputs, thing } = await start();
    rig.frames(room, 4);
    expect(inputs()).toEqual([1, 2, 3, 4].map((id) => [1, id]));
    expect([thing.position.x, thing.latest.position.x]).toEqual([3, 0]);
    rig.line.sync(predicted(records(), 1, 2, 2));
    rig.frames(room, 1);
    expect([game.x, thing.position.x, game.corrections]).toEqual([4, 4, []]);
  });

  test("shows the predicted state on the entity that the input drives, and on no other", async () => {
    const { rig, room, thing } = await start();
    expect(thing.predicted).toEqual({ position: { x: 0, y: 0, z: 0 }, airborne: false });
    rig.frames(room, 4);
    expect(thing.predicted?.position.x).toBe(4);
    expect(room.me.predicted).toBeUndefined();
  });

  test("chooses no input while frozen, and shows the server's states", async () => {
    const { rig, room, game, inputs, thing } = await start(1, true);
    const owner = (may: number) => records().change(THING, { $owner: { player: ME, may } });
    rig.frames(room, 4);
    inputs();
    rig.line.sync(predicted(owner(wire.FROZEN), 2, 0, 1, true));
    rig.line.sync(predicted(records(), 2, 0, -2));
    rig.frames(room, 90);
    expect([thing.frozen, game.x, inputs(), game.corrections]).toEqual([true, 3, [], []]);
    expect(thing.predicted?.position.x).toBe(-2);
    expect(thing.position.x).toBeCloseTo(-2);

    rig.line.sync(owner(0));
    rig.frames(room, 2);
    expect([thing.predicted?.position.x, inputs()[0]]).toEqual([0, [2, 1]]);
  });

  test("steps with the input as the server decodes it", async () => {
    const { rig, room, game } = await start(0.1);
    rig.frames(room, 2);
    expect(game.x).toBe(410 / 4096);
  });

  test("replays undecided inputs on a state that differs, and fades the error out", async () => {
    const { rig, room, game, thing } = await start();
    rig.frames(room, 4);
    game.by = 0;
    rig.frames(room, 1);
    rig.line.sync(predicted(records(), 1, 1, 3));
    expect([thing.position.x, game.corrections]).toEqual([4, [{ offset: { x: 2, y: 0, z: 0 } }]]);
    rig.frames(room, 7);
    expect(game.x).toBe(6);
    expect(thing.position.x).toBeCloseTo(6 - 2 / Math.E, 3);
    rig.frames(room, 60);
    expect(thing.position.x).toBeCloseTo(6, 3);
  });

  test("takes a small difference without reporting it", async () => {
    const { rig, room, game } = await start(0);
    rig.line.sync(predicted(records(), 1, 0, 0.04));
    rig.frames(room, 1);
    expect([game.x, game.corrections]).toEqual([0.04, []]);
  });

  test("snaps to a new epoch, and numbers afresh", async () => {
    const { rig, room, inputs, thing } = await start();
    rig.frames(room, 4);
    inputs();
    rig.line.sync(predicted(records(), 2, 0, 100, false));
    expect(thing.position.x).toBe(100);
    rig.frames(room, 2);
    expect(inputs()).toEqual([1, 2].map((id) => [2, id]));
  });

  test.each([
    [false, 0],
    [true, 10],
  ])("with airborne %s, sends %i of ten inputs that change nothing", async (airborne, count) => {
    const { rig, room, inputs } = await start(0, airborne);
    rig.frames(room, 10);
    expect(inputs()).toHaveLength(count);
  });

  test("waits for a state that its bounded history reaches", async () => {
    const { rig, room, game } = await start();
    rig.frames(room, 400);
    rig.line.sync(predicted(records(), 1, 99, 0));
    expect(game.corrections).toEqual([]);
    rig.line.sync(predicted(records(), 1, 100, 0));
    expect(game.corrections).toEqual([{ offset: { x: -100, y: 0, z: 0 } }]);
  });

  test.each([
    ["another owner", () => records().change(THING, { $owner: { player: ROOM, may: 0 } })],
    ["an empty state", () => records().byte(wire.TAG_PREDICTION).entity(THING).uint(1).uint(0).uint(0).uint(0)],
  ])("ends with %s", async (_, ending) => {
    const { rig, room, inputs, thing } = await start();
    rig.frames(room, 4);
    inputs();
    rig.line.sync(ending());
    rig.frames(room, 4);
    expect([inputs(), thing.position.x]).toEqual([[], 0]);
  });

  test("starts again on a new connection", async () => {
    const { rig, room, inputs, thing } = await start();
    rig.frames(room, 4);
    rig.line.hangUp(1006);
    await rig.wait(1000);
    await rig.line.accept(predicted(scene(), 2, 0, 2, false), { schema, resumed: true }, 700);
    expect(thing.position.x).toBe(2);
    rig.frames(room, 2);
    expect(inputs()).toEqual([1, 2].map((id) => [2, id]));
  });

  test("names an input that cannot be sent, and sends nothing for it", async () => {
    const { rig, room, inputs } = await start(Number.NaN);
    rig.frames(room, 2);
    expect(String(thrown.splice(0)[0])).toContain("slide must be a finite float32");
    expect(inputs()).toEqual([]);
    expect(() => room.predict("slid", slide, () => 0)).toThrow('no input "slid"; it has: slide');
  });
});

describe("firstDifference", () => {
  const recording = readFileSync(new URL("../testdata/walk.recording", import.meta.url), "utf8");

  test("finds none between the two languages' walks", () => {
    expect(firstDifference(recording, walk)).toBeUndefined();
  });

  test("names the first step and field that differ, beyond a tolerance", () => {
    let steps = 0;
    const slip: Step<WalkState, WalkInput> = (level, state, input, dt) => {
      walk(level, state, input, dt);
      if (steps++ >= 100) state.velocity.z += 1e-12;
    };
    const found = firstDifference(recording, slip);
    expect(found).toMatchObject({ step: 100, field: "velocity.z", typescript: (found?.go as number) + 1e-12 });
    expect(firstDifference(recording, slip, 1e-9)).toBeUndefined();
  });

  test("catches a step that forgets to jump", () => {
    const grounded: Step<WalkState, WalkInput> = (level, state, input, dt) =>
      walk(level, state, { ...input, jump: false }, dt);
    expect(firstDifference(recording, grounded)).toMatchObject({ field: "position.y", input: { jump: true } });
  });
});
