import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import type { Control, Entity } from "../src/index.ts";
import { Rig, records, THING } from "./rig.ts";

// updates_test.go encodes the same actions in Go.
it("sends the bytes that Go encodes", async () => {
  const rig = new Rig();
  const joining = rig.join();
  await rig.line.accept(records().base().owned(THING).reset(THING, 7));
  const room = await joining;
  const thing = room.entities.get(THING) as Entity;
  const control = thing.control as Control;
  const steps = [
    () => Object.assign(control.position, { x: 0.1, y: -2, z: 3 }),
    () => {
      control.position.x = 2000.1;
      control.rotation = { x: 0, y: 0.6, z: 0, w: 0.8 };
      control.scale.y = 0.1;
      control.mode = "schwimmen";
    },
    () => {
      room.me.set("name", "Zoë");
      thing.call("bank", { points: 200 }).catch(() => {});
      room.me.send("jump");
      thing.destroy();
    },
    () => {
      Object.assign(control.position, { x: 1000.2, z: 2.9 });
      control.rotation = { x: 0, y: 0.8, z: 0, w: 0.6 };
    },
  ];
  room.onStep(() => steps.shift()?.());
  control.ease = 0;
  rig.frames(room, 2);
  rig.line.sync(records().correct(THING, -1000));
  rig.frames(room, 2);
  room.leave();

  const golden = readFileSync(new URL("../testdata/updates.hex", import.meta.url), "utf8");
  expect(rig.line.updates.map((update) => Buffer.from(update).toString("hex"))).toEqual(golden.trim().split("\n"));
});

it("sends a still page's call at once in a room with a slow tick, also just after an ack", async () => {
  const rig = new Rig();
  const joining = rig.join();
  await rig.line.accept(undefined, { tickRate: 4 });
  const room = await joining;
  await rig.wait(500);
  rig.line.sync();
  for (let turn = 0; turn < 3; turn++) {
    room.me.send("jump");
    await rig.wait(1);
    expect(rig.line.ops("call")).toHaveLength(1);
    await rig.wait(20);
  }
});

it.each([
  [20, 6],
  [4, 21], // A slow room's page has saved up 15.
])("gathers a still page's calls into an update for each 60th of a second, at %i ticks", async (tickRate, updates) => {
  const rig = new Rig();
  const joining = rig.join();
  await rig.line.accept(undefined, { tickRate });
  const room = await joining;
  rig.line.read();
  for (let ms = 0; ms < 100; ms++) {
    room.me.send("jump");
    await rig.wait(1);
  }
  expect(rig.line.read()).toHaveLength(updates);
});
