import { expect, test } from "vitest";
import { box, Layers, Weapon } from "../src/index.ts";
import * as wire from "../src/protocol.ts";
import { writeValue } from "../src/values.ts";
import { utf8, Writer } from "../src/writer.ts";
import { ME, Rig, records, THING, welcome } from "./rig.ts";

const of = (kind: string) => ({ kind }) as wire.ValueType;
const struct = (fields: Record<string, string>): wire.ValueType => ({
  kind: "struct",
  fields: Object.entries(fields).map(([name, kind]) => ({ name, type: of(kind) })),
});
const float = "float64";
const impactType = struct({
  shot: "uint32",
  from: "vector",
  to: "vector",
  entity: "entity",
  hitscan: "bool",
  projectile: "entity",
});
welcome.plugins = ["weapon"];
welcome.schema.slots.push(
  {
    name: "fire",
    type: struct({
      cooldown: float,
      speed: float,
      gravity: float,
      range: float,
      muzzle: float,
      drop: float,
      rounds: "uint8",
    }),
  },
  { name: "fireShot", type: of("uint32") },
  { name: "fireCourse", type: of("vector") },
);
welcome.schema.rpcs?.push({ name: "fire", args: struct({ direction: "vector", shot: "uint32" }), reply: of("vector") });
const IMPACT = (welcome.schema.events?.push({ name: "fire", args: impactType }) ?? 0) - 1;

const BALL = THING + 1;
const RIVAL = THING + 2;
const AHEAD = { x: 2, y: 0, z: 0 };
const at = (x: number, z = 0) => ({ x, y: 1.5, z });

function encoded(type: wire.ValueType, value: unknown): Uint8Array {
  const w = new Writer();
  writeValue(w, type, value, "value");
  return w.take();
}

const reply = (w: Writer, call: number, muzzle = at(0)) =>
  w
    .byte(wire.TAG_REPLY)
    .uint(call)
    .bytes(encoded(of("vector"), muzzle));
const impact = (w: Writer, shooter: number, fields: object) =>
  w
    .byte(wire.TAG_EVENT)
    .entity(shooter)
    .uint(IMPACT)
    .bytes(encoded(impactType, { shot: 1, from: at(0), entity: 0, hitscan: false, projectile: 0, ...fields }));
const ball = (id: number, player: number, shot: number, x = 0) =>
  records()
    .add(id, id)
    .enter(id, { $owner: { player, may: 0 }, fireShot: shot }, x);

async function armed(state: object = {}, immediate = false) {
  const rig = new Rig();
  const fire = { cooldown: 0.1, speed: 25, gravity: 0, range: 50, muzzle: 1.5, drop: 0.5, rounds: 255, ...state };
  const first = records().base().add(THING, THING, RIVAL);
  first.enter(THING, { $owner: { player: ME, may: 1 }, fire }, 0);
  first.enter(RIVAL, { $owner: { player: RIVAL, may: 0 } }, 9);
  const room = await rig.joined(first.reset(THING, 1), { immediate });
  const weapon = new Weapon(room, "fire");
  const shooter = room.entities.get(THING) ?? expect.unreachable();
  rig.frames(room, 2);
  const frame = () => {
    rig.frames(room, 1);
    return weapon.shots;
  };
  const sync = async (body: Writer) => {
    rig.line.sync(body);
    await rig.wait(0);
    await Promise.resolve();
  };
  return { rig, room, weapon, frame, sync, fire: () => weapon.fire(shooter, AHEAD) };
}

test.each([
  [0.1, 100],
  [0.11, 91],
])("a held trigger with a cooldown of %f s fires %i shots in 10 s, never a step early", async (cooldown, want) => {
  const { rig, room, fire } = await armed({ cooldown });
  const steps: number[] = [];
  let step = 0;
  room.onStep(() => {
    if (fire()) steps.push(step);
    step++;
  });
  rig.frames(room, 600);
  expect(steps.length).toBe(want);
  for (const [i, fired] of steps.entries()) expect(fired / 60).toBeGreaterThanOrEqual(i * cooldown - 1e-3);
});

test("a shot shows at once, and merges with the server's without a jump or a twin", async () => {
  const { room, weapon, frame, sync, fire } = await armed({ gravity: 10 });
  const shot = fire() ?? expect.unreachable();
  expect(weapon.shots).toEqual([shot]);
  expect(shot.origin).toEqual(at(0));
  for (let i = 1; i <= 30; i++) {
    const before = shot.position;
    if (i === 10) await sync(reply(ball(BALL, ME, 1), 1, at(0, 0.3)));
    expect(frame()).toEqual([shot]);
    expect(shot.position.x - before.x).toBeCloseTo(25 / 60, 2);
    expect(Math.abs(shot.position.z - before.z)).toBeLessThan(0.051);
  }
  expect(shot.entity).toBe(room.entities.get(BALL));
  expect(shot.position.z).toBeCloseTo(0.3);
  expect(shot.position.y).toBeCloseTo(1.5 - 1.25, 2);
  await sync(records().remove(BALL, 0, true));
  expect(frame()).toEqual([]);
});

test("a shot that is refused vanishes, and says why", async () => {
  const { frame, sync, fire } = await armed();
  const shot = fire();
  await sync(records().byte(wire.TAG_FAILURE).uint(1).bytes(utf8("cost")).bytes(utf8("no ink")).byte(1));
  expect(frame()).toEqual([]);
  expect(shot?.error?.code).toBe("cost");
});

test("a shot that lands before any sync carries it ends with its impact", async () => {
  const { frame, sync, fire } = await armed();
  fire();
  await sync(reply(impact(records(), THING, { to: at(0.3), projectile: BALL }), 1));
  expect(frame()).toEqual([]);
});

test("a shot stops at a wall and at its range without waiting for the server", async () => {
  const { room, frame, fire } = await armed({ range: 10 });
  const flown = () => {
    let furthest = 0;
    for (fire(); frame().length; ) furthest += 25 / 60;
    return furthest;
  };
  expect(flown()).toBeCloseTo(9.8, 0);
  room.level.add({ shape: box({ x: 0.01, y: 9, z: 9 }), position: at(5.1) });
  expect(flown()).toBeCloseTo(5, 1);
});

test("shots in flight count against the rounds that are left", async () => {
  const { rig, room, fire } = await armed({ rounds: 2 });
  room.onStep(fire);
  rig.frames(room, 60);
  expect(rig.line.ops("call").length).toBe(2);
});

test("another player's projectile is drawn at its speed from its first frame to its impact", async () => {
  const { frame, sync } = await armed();
  const path: number[] = [];
  for (let n = 0; n < 9; n++) {
    const fields = { $owner: { player: RIVAL, may: 0 }, fireShot: 7 };
    const last = { shot: 7, to: { x: 5, y: 0, z: 0 }, projectile: BALL };
    if (n === 0) await sync(ball(BALL, RIVAL, 7, 0));
    else if (n < 5) await sync(records().enter(BALL, fields, n));
    else if (n === 5) await sync(impact(records().remove(BALL, 0, true).enter(BALL, fields, 5), RIVAL, last));
    else await sync(records());
    for (let i = 0; i < 2; i++) path.push(...frame().map((shot) => shot.position.x));
  }
  expect([path[0] < 0.5, path.at(-1)]).toEqual([true, 5]);
  for (let i = 1; i < path.length - 1; i++) expect(path[i] - path[i - 1]).toBeCloseTo(0.5, 1);
});

test("on arrival, others' projectiles are each drawn, whatever they number them, and reach their impact", async () => {
  const { frame, sync } = await armed({}, true);
  await sync(ball(BALL, RIVAL, 7, 4));
  await sync(ball(BALL + 5, RIVAL, 7, 6));
  const [shot, other] = frame();
  expect([shot.position.x, other.position.x, shot.owner]).toEqual([4, 6, RIVAL]);
  await sync(impact(records().remove(BALL, 0, true), RIVAL, { shot: 7, to: at(8), projectile: BALL }));
  const path = [];
  while (frame().includes(shot)) path.push(shot.position.x);
  expect(path.length).toBeGreaterThan(1);
  expect(path).toEqual(path.toSorted());
  expect(path.at(-1)).toBeGreaterThan(6.5);
});

test("hitscan shots are drawn once each, briefly, to where the server ended them", async () => {
  const { rig, room, frame, sync, fire } = await armed({ speed: 0 }, true);
  expect(fire()?.position).toEqual(at(50));
  const mine = impact(records(), THING, { to: at(9), hitscan: true });
  await sync(impact(mine, RIVAL, { from: at(9), to: at(1), hitscan: true }));
  expect(frame().map((shot) => [shot.origin.x, shot.position.x])).toEqual([
    [0, 9],
    [9, 1],
  ]);
  rig.frames(room, 6);
  expect(frame()).toEqual([]);
});

test("the player's own tracer moves to the server's line, and each further pellet gets one", async () => {
  const { frame, sync, fire } = await armed({ speed: 0 }, true);
  const tracer = fire();
  const first = impact(records(), THING, { from: at(0, 1), to: at(9, 2), hitscan: true });
  await sync(impact(first, THING, { to: at(9, -2), hitscan: true }));
  expect(frame().map((shot) => [shot === tracer, shot.origin.z, shot.position.z])).toEqual([
    [true, 1, 2],
    [false, 0, -2],
  ]);
});

test.each([
  [0, []],
  [2, [2]],
])("a verdict that comes after the tracer has faded, %i m aside, is drawn only if it is news", async (z, want) => {
  const { rig, room, frame, sync, fire } = await armed({ speed: 0 }, true);
  fire();
  rig.frames(room, 9);
  expect(frame()).toEqual([]);
  await sync(impact(records(), THING, { to: at(9, z), hitscan: true }));
  expect(frame().map((shot) => shot.position.z)).toEqual(want);
  rig.frames(room, 7);
  expect(frame()).toEqual([]);
});

test("the player's own projectile eases on to the course that the server gave it", async () => {
  const { frame, sync, fire } = await armed();
  const shot = fire() ?? expect.unreachable();
  const fields = { $owner: { player: ME, may: 0 }, fireShot: 1, fireCourse: { x: 0.8, y: 0, z: 0.6 } };
  await sync(records().add(BALL, BALL).enter(BALL, fields, 0));
  const slopes = Array.from({ length: 9 }, () => frame() && shot.position.z / shot.position.x);
  expect(slopes[1]).toBeLessThan(0.3);
  expect(slopes.at(-1)).toBeCloseTo(0.75);
});

test("a crouching player's shot starts low at once, and passes a fence but not glass", async () => {
  const { room, fire } = await armed({ speed: 0 });
  const sheet = box({ x: 0, y: 9, z: 9 });
  room.level.add({ shape: sheet, position: at(3), blocks: Layers.walkers });
  room.level.add({ shape: sheet, position: at(6), blocks: Layers.walkers | Layers.shots });
  (room.entities.get(THING)?.control ?? expect.unreachable()).mode = "crouch";
  const shot = fire();
  expect(shot?.origin.y).toBe(1);
  expect(shot?.position.x).toBeCloseTo(6);
});

test("acks keep a steady clock while the newest sync is held", async () => {
  const { rig, room, fire } = await armed();
  rig.frames(room, 30);
  rig.line.ops();
  fire();
  rig.frames(room, 2);
  expect(rig.line.ops("ack").at(-1)?.micros).toBeLessThan(-450_000);
});
