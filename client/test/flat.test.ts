// Go's flat package writes the recordings: go test ./flat -update.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Mover } from "../src/control.ts";
import { Path } from "../src/extrapolate/path.ts";
import { angleOf, move, type PlatformerState, rect, run, stepPlatformer, turn } from "../src/flat/index.ts";
import { Level, type Step } from "../src/index.ts";
import { identity } from "../src/interpolation.ts";
import { vec3 } from "../src/math.ts";
import { Packer, type Sample } from "../src/packer.ts";
import { firstDifference } from "../src/testing.ts";
import { Rig } from "./rig.ts";

const read = (name: string) => readFileSync(new URL(`../testdata/${name}`, import.meta.url), "utf8");
const session = JSON.parse(read("flat-session.json"));

test("the controllers give Go's bits", () => {
  const runs = read("flat-steps.jsonl").trim().split("\n");
  expect(runs).toHaveLength(5);
  for (const recording of runs) {
    const step = JSON.parse(recording).flat.side ? run : move;
    expect(firstDifference(recording, step as Step<unknown, unknown>)).toBeUndefined();
  }
}, 60_000);

test("a flat room's messages leave the page where they left Go's client", async () => {
  const rig = new Rig();
  const joining = rig.join();
  await rig.line.open();
  const [welcome, full, ...syncs] = session.messages.map((message: string) => Buffer.from(message, "base64"));
  rig.line.deliver(welcome);
  rig.line.deliver(full);
  const room = await joining;
  let predicted: unknown;
  room.predict("run", run, (_, state) => {
    predicted = state.position;
    return { x: 0, jump: false, drop: false, faceX: 0, faceY: 0 };
  });
  for (const sync of syncs) rig.line.deliver(sync);
  rig.frames(room, 300);

  expect(room.level.flat).toEqual({ unit: 16, yDown: true, side: true });
  expect(room.stats.desyncs).toBe(0);
  const entities = [...room.entities.values()];
  for (const [index, x, y, z, w] of session.transforms) {
    const entity = entities.find(({ id }) => id % 2 ** 24 === index);
    expect(entity?.position).toEqual({ x, y, z: 0 });
    expect(entity && angleOf(entity.rotation)).toBeCloseTo(angleOf({ x: 0, y: 0, z, w }), 9);
  }
  const { position, rotation, velocity } = entities.find((entity) => entity.control)?.control ?? expect.fail();
  const control = [position.x, position.y, rotation.z, rotation.w, velocity.x, velocity.y];
  for (const [i, number] of control.entries()) expect(number).toBeCloseTo(session.control[i], 9);
  const floor = entities.find((entity) => entity.get("$solid")) ?? expect.fail();
  expect(floor.scale).toEqual(vec3(-2, 3, 1));
  expect(floor.get("$solid")).toMatchObject({ position: vec3(100, 42), rotation: turn(0), oneWay: 2 });
  expect(entities.find((entity) => entity.control)?.control?.scale).toEqual(vec3(-1, 1, 1));
  expect(predicted).toEqual(vec3(session.driven.X, session.driven.Y));
});

test("flat moves are packed as Go packs them", () => {
  const mover = new Mover({ id: 0, frozen: false, track: undefined, newest: identity }, true);
  mover.reset(1, identity(), vec3());
  const packer = new Packer(16667);
  for (const [x, y, z, w] of session.moves) {
    mover.position = { x, y, z: Math.random() };
    mover.rotation = { x: 0, y: 0, z, w };
    packer.step([mover.afterStep(1000, [15, 16]) as Sample]);
  }
  expect(Buffer.from(packer.long().take()).toString("base64")).toBe(session.update);
});

test("a one-way floor carries its rider however far it rises in a step", () => {
  const level = new Level();
  level.flat = { unit: 16, yDown: true, side: true };
  const floor = { shape: rect(64, 4), position: vec3(0, 2), oneWay: 1 };
  const id = level.add(floor);
  const state: PlatformerState = { position: vec3(), velocity: vec3() };
  stepPlatformer({}, level, state, { x: 0, jump: false }, 1 / 60);
  level.move(id, { ...floor, position: vec3(0, -18) });
  stepPlatformer({}, level, state, { x: 0, jump: false }, 1 / 60);
  expect(state.position.y).toBeCloseTo(-20, 6);
});

test("a guess falls down the screen", () => {
  const settings = { limit: 400, stops: false, radius: 0, height: 0, lift: 0 };
  const rates = { tickRate: 60, framesPerSync: 2, flat: { unit: 16, yDown: true, side: true } };
  const at = (t: number) => vec3(100 * t, 200 * t * t);
  const end = new Path(settings, at(1), at(1 - 1 / 30), at(0.9), rates).at(1, new Level());
  expect(end.x).toBeCloseTo(at(1.3).x, 6);
  expect(end.y).toBeCloseTo(at(1.3).y, 6);
});

test("an angle survives being a rotation", () => {
  for (const angle of [0, 1, -2, 3]) expect(angleOf(turn(angle))).toBeCloseTo(angle, 12);
});
