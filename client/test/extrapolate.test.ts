// What a page draws while syncs are late.
import { expect, it } from "vitest";
import { extrapolate } from "../src/extrapolate/index.ts";
import { box, type Entity } from "../src/index.ts";
import { Rig, records, THING } from "./rig.ts";

const STATUE = THING + 1;
const WALL = THING + 2;
const STEP = 0.1; // metres in a frame, at 6 m/s
const $extrapolate = { limit: 250, stops: true, radius: 0.5, height: 2, lift: 1 };

/** A page that has watched two runners for two seconds. Only THING is extrapolated. */
async function watching() {
  const rig = new Rig();
  const joining = rig.join({ plugins: { extrapolate } });
  const first = records().base().add(THING, THING, STATUE).enter(THING, { $extrapolate }, 0).enter(STATUE, {}, 0);
  await rig.line.accept(first, { plugins: ["extrapolate"] });
  const room = await joining;
  const runner = room.entities.get(THING) as Entity;
  const server = { x: 0, speed: 2 * STEP, tick: 600, fields: {} as Record<string, unknown> };
  const held: ReturnType<typeof records>[] = [];
  const drawn: number[] = [];
  /** Plays some syncs' time. Stalled syncs wait, and come with the next that does not. */
  const play = (syncs: number, stalled = false) => {
    for (let i = 0; i < syncs; i++) {
      server.x += server.speed;
      server.tick += 2;
      const { x } = server;
      held.push(
        records()
          .enter(THING, { $extrapolate, ...server.fields }, x)
          .enter(STATUE, {}, x),
      );
      for (let frame = 0; frame < 2; frame++) {
        rig.frames(room, 1);
        drawn.push(runner.position.x);
      }
      if (!stalled) for (const body of held.splice(0)) rig.line.sync(body);
    }
  };
  play(60);
  drawn.splice(0, drawn.length - 1);
  rig.line.ops();
  const steps = () => drawn.slice(1).map((x, i) => (x - drawn[i]) / STEP);
  const statue = room.entities.get(STATUE) as Entity;
  return { rig, room, runner, statue, server, held, drawn, play, steps };
}

it("keeps a runner going through a short stall, and holds the others", async () => {
  const { runner, statue, play, steps } = await watching();
  play(4, true);
  expect(runner.position.x - statue.position.x).toBeGreaterThan(0.5);
  expect(runner.latest.position.x).toBe(statue.position.x);
  play(30);
  expect(Math.min(...steps())).toBeGreaterThan(0.5);
  expect(Math.max(...steps())).toBeLessThan(1.7);
  expect(runner.position.x).toBeCloseTo(statue.position.x);
});

it.each([18, 90])("stops at the limit in a stall of %d syncs, and comes back with no jump", async (syncs) => {
  const { runner, statue, play, steps } = await watching();
  play(syncs, true);
  expect(runner.position.x - runner.latest.position.x).toBeCloseTo(0.75 * 0.25 * 6);
  play(120);
  expect(Math.min(...steps())).toBeGreaterThan(-1e-6);
  expect(Math.max(...steps())).toBeLessThan(3);
  expect(runner.position.x).toBeCloseTo(statue.position.x);
});

it("blends into a full sync that skips some", async () => {
  const { rig, runner, statue, server, held, play, steps } = await watching();
  play(60, true);
  held.length = 0;
  const state = records().base().add(THING, THING, STATUE);
  rig.line.full(server.tick, state.enter(THING, { $extrapolate }, 24).enter(STATUE, {}, 24));
  play(3, true); // The samples from before it say nothing of the speed.
  play(120);
  expect(Math.max(...steps())).toBeLessThan(3);
  expect(runner.position.x).toBeCloseTo(statue.position.x);
});

it("brings back a runner who turned as the stall began", async () => {
  const { runner, statue, server, play, steps } = await watching();
  server.speed *= -1;
  play(9, true);
  play(45);
  expect(Math.max(...steps().map(Math.abs))).toBeLessThan(3);
  expect(runner.position.x).toBeCloseTo(statue.position.x);
});

it("is stopped by the level", async () => {
  const { rig, room, runner, server, play } = await watching();
  const $solid = { shape: box({ x: 1, y: 9, z: 9 }), position: { x: 13.5, y: 0, z: 0 } };
  server.x += server.speed;
  rig.frames(room, 2);
  rig.line.sync(records().add(WALL, WALL).enter(WALL, { $solid }).enter(THING, { $extrapolate }, 12.2));
  play(15, true);
  expect(runner.position.x).toBeCloseTo(12.5);
});

it("snaps at a teleport, and takes no speed from it", async () => {
  const { runner, server, drawn, play } = await watching();
  play(6, true);
  Object.assign(server, { x: 100, speed: 0, fields: { $teleports: 1 } });
  play(1);
  play(6, true);
  expect(runner.position.x).toBe(100);
  expect(drawn.filter((x) => x > 14 && x !== 100)).toEqual([]);
});

it("shows a callback where its news happened, and the frame its blend", async () => {
  const { room, runner, statue, server, play } = await watching();
  const told: number[] = [];
  room.onChange("score", (entity) => told.push(entity.position.x));
  play(12, true);
  server.fields = { score: 1 };
  play(1, true);
  const happened = server.x;
  play(3, true);
  play(2);
  expect(told).toEqual([expect.closeTo(happened)]);
  expect(statue.position.x - runner.position.x).toBeGreaterThan(1);
});

it("tells the server of its guess before a call, and only while it draws one", async () => {
  const { rig, room, server, play } = await watching();
  const call = () => {
    rig.line.ops();
    room.me.send("jump");
    rig.frames(room, 1);
    return rig.line.ops("guess", "call");
  };
  const { tick } = server;
  play(5, true);
  const [guess, ...rest] = call();
  expect(guess).toMatchObject({ op: "guess", tick, value: Uint8Array.of(0, 0x80, 0x20) });
  expect(Math.abs((guess.micros ?? 0) - 133_000)).toBeLessThan(2000);
  expect(rest).toMatchObject([{ op: "call" }]);
  play(90);
  expect(call()).toMatchObject([{ op: "call" }]);
});
