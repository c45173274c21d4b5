// A slow room's early syncs.
import { expect, it } from "vitest";
import type { Entity } from "../src/index.ts";
import * as wire from "../src/protocol.ts";
import { Writer } from "../src/writer.ts";
import { Rig, records, THING } from "./rig.ts";

const TRAIN = THING + 1;
const SLOW = { tickRate: 4, framesPerSync: 1 };

const early = (number: number) => records().byte(wire.TAG_EARLY).uint(number);

/** A page that draws a still piece and a train, which moves a metre in each sync. */
async function board() {
  const rig = new Rig();
  const joining = rig.join();
  const state = records().base().add(1, THING, TRAIN).enter(THING, { score: 0 }, 0).enter(TRAIN, {}, 0);
  await rig.line.accept(state, SLOW);
  const room = await joining;
  for (let x = 1; x <= 8; x++) {
    rig.frames(room, 15);
    rig.line.sync(records().enter(TRAIN, {}, x));
  }
  rig.frames(room, 5);
  const [piece, train] = [THING, TRAIN].map((id) => room.entities.get(id) as Entity);
  return { rig, room, piece, train };
}

it("shows what a call did before its reply, though the entity is drawn in the past", async () => {
  const { rig, room, piece } = await board();
  const log: unknown[] = [];
  room.onChange("score", (_, score) => log.push(score));
  room.onEvent("said", (text) => log.push(text));
  const reply = room.me.call("bank", { points: 1 });
  const body = early(1).enter(THING, { score: 7 }, 3).say(THING, "check");
  rig.line.sync(body.byte(wire.TAG_REPLY).uint(1).bytes(new Writer().int(5).take()));
  log.push(await reply);
  expect(log).toEqual([7, "check", 5]);
  expect(piece.position.x).toBe(3);
});

it("draws what ticks move as it would without early syncs, and counts no tick for them", async () => {
  const path = async (busy: boolean) => {
    const { rig, room, train } = await board();
    const drawn: number[] = [];
    for (let frame = 6; frame <= 30; frame++) {
      rig.frames(room, 1);
      if (frame % 15 === 0) rig.line.sync(records().enter(TRAIN, {}, 8 + frame / 15));
      else if (busy) rig.line.sync(early(frame % 15).change(THING, { score: frame }));
      drawn.push(train.position.x);
    }
    return { drawn, acked: rig.line.ops("ack").pop() };
  };
  const quiet = await path(false);
  expect(await path(true)).toEqual(quiet);
  expect(quiet.drawn[24] - quiet.drawn[0]).toBeCloseTo(1.6, 1);
});

it("names the last early sync as it resumes", async () => {
  const { rig } = await board();
  rig.line.sync(early(3).say(THING, "check"));
  rig.line.hangUp(1006);
  await rig.wait(300);
  await rig.line.accept(early(5).base(), SLOW, 608);
  expect(rig.line.hello).toMatchObject({ tick: 608, early: 3 });

  rig.line.sync();
  rig.line.hangUp(1006);
  await rig.wait(300);
  await rig.line.open();
  expect([rig.line.hello?.tick, rig.line.hello?.early]).toEqual([609, undefined]);
});

it("sets its clock by the first regular sync after joining with an early one", async () => {
  const rig = new Rig();
  const joining = rig.join();
  await rig.line.accept(early(1).base(), SLOW, 0);
  const room = await joining;
  rig.frames(room, 3); // It joined 200 ms into a tick.
  rig.line.sync();
  rig.frames(room, 6);
  expect(room.renderTime).toBeCloseTo(0.1, 2);
});

it("sends a moving page's call without waiting for its next step", async () => {
  const rig = new Rig();
  const joining = rig.join();
  await rig.line.accept(records().base().owned(THING).reset(THING, 1), { tickRate: 4 });
  const room = await joining;
  room.onStep(() => {
    const control = room.entities.get(THING)?.control;
    if (control) control.position.x++;
  });
  rig.frames(room, 17);
  room.me.send("jump");
  await rig.wait(1);
  expect(rig.line.ops("call")).toHaveLength(1);
});
