// What a page draws of children.
import { expect, it } from "vitest";
import { extrapolate } from "../src/extrapolate/index.ts";
import type { Control, Entity } from "../src/index.ts";
import { parenting } from "../src/parenting/index.ts";
import { ME, type Records, Rig, records, THING } from "./rig.ts";

const ITEM = THING + 1;
const GEM = THING + 2;
const GRIP = 0.5;
const STEP = 0.1; // metres in a frame
const $extrapolate = { limit: 250, stops: false, radius: 0, height: 0, lift: 0 };

/** A page on which THING has run for a second, from x = 100, with ITEM on the ground ahead. With `own` the page moves it. */
async function running(own: boolean) {
  const rig = new Rig();
  const joining = rig.join({ plugins: { extrapolate, parenting } });
  const body = own ? { $owner: { player: ME, may: 1 } } : { $extrapolate };
  const first = records().base().add(THING, THING).enter(THING, body, 100).add(ITEM, ITEM).enter(ITEM, {}, 107);
  await rig.line.accept(own ? first.reset(THING, 1, 101.8) : first, { plugins: ["extrapolate", "parenting"] });
  const room = await joining;
  const carrier = room.entities.get(THING) as Entity;
  const item = room.entities.get(ITEM) as Entity;
  const server = { x: 100, item: { x: 107, fields: {} as Record<string, unknown> }, more: (_: Records) => {} };
  room.onStep(() => {
    if (carrier.control) carrier.control.position.x += STEP;
  });
  const late: Records[] = [];
  /** Plays some syncs, and returns the item's greatest move in a frame. Stalled syncs come with the next that is not. */
  const play = (syncs: number, check = () => {}, stalled = false) => {
    let greatest = 0;
    for (let i = 0; i < syncs; i++) {
      server.x += 2 * STEP;
      const sync = records().enter(THING, body, server.x);
      server.more(sync.enter(ITEM, { $extrapolate, ...server.item.fields }, server.item.x));
      server.more = () => {};
      late.push(sync);
      for (let frame = 0; frame < 2; frame++) {
        const { x } = item.position;
        if (frame && !stalled) for (const body of late.splice(0)) rig.line.sync(body);
        rig.frames(room, 1);
        greatest = Math.max(greatest, Math.abs(item.position.x - x));
        check();
      }
    }
    return greatest;
  };
  play(30);
  const inHand = () => expect(item.position.x).toBeCloseTo(carrier.position.x + GRIP, 6);
  const pickUp = (more = {}) => {
    server.item = { x: GRIP, fields: { $parent: THING, ...more } };
  };
  return { rig, room, carrier, item, server, play, inHand, pickUp };
}

it.each([true, false])("keeps an item in the hand, through a stall too (own: %s)", async (own) => {
  const { item, server, play, inHand, pickUp } = await running(own);
  pickUp();
  expect(play(10)).toBeLessThan(0.5);
  play(10, inHand);
  play(6, inHand, true);
  play(30, inHand);
  expect(item.parent).toBe(THING);
  expect(item.latest.position.x).toBeCloseTo(server.x + GRIP, 6);

  const ground = server.x + 2 * STEP + GRIP;
  server.item = { x: ground, fields: {} };
  expect(play(2) + play(6, undefined, true) + play(40)).toBeLessThan(1.5);
  expect(item.parent).toBe(0);
  expect(item.position.x).toBeCloseTo(ground, 6);
});

it("turns a chain with its owner's control, in the same frame", async () => {
  const { room, carrier, item, server, play, pickUp } = await running(true);
  pickUp();
  server.more = (sync) => sync.add(GEM, GEM).enter(GEM, { $parent: ITEM }, 2);
  play(1);
  const gem = room.entities.get(GEM) as Entity;
  play(10);
  Object.assign((carrier.control as Control).rotation, { y: Math.SQRT1_2, w: Math.SQRT1_2 });
  play(1);
  expect(gem.position.x).toBeCloseTo(carrier.position.x, 6);
  expect(gem.position.z).toBeCloseTo(-2 - GRIP, 6);
  expect(item.rotation.y).toBeCloseTo(Math.SQRT1_2, 6);
});

it("has another player pick an item up at the moment that is drawn", async () => {
  const { room, item, play, inHand, pickUp, server } = await running(false);
  const heard: number[] = [];
  room.onEvent("said", () => {
    heard.push(item.parent);
    inHand();
  });
  pickUp();
  server.more = (sync) => sync.say(THING, "mine");
  play(1, () => expect([item.parent, heard.length]).toEqual([0, 0]));
  play(10, () => item.parent && inHand());
  expect(heard).toEqual([THING]);
});

it.each([true, false])("draws nothing on the way of an item that teleports to a hand (own: %s)", async (own) => {
  const { item, server, play, inHand, pickUp } = await running(own);
  server.item = { x: -500, fields: { $teleports: 1 } };
  play(10);
  pickUp({ $teleports: 2 });
  play(10, () => item.position.x === -500 || inHand());
  inHand();
});

it.each([true, false])("removes a child in its parent's frame, and in its hand (own: %s)", async (own) => {
  const { rig, room, carrier, item, play, inHand, pickUp } = await running(own);
  pickUp();
  play(10);
  rig.line.sync(records().remove(THING, 0, true).remove(ITEM, 0, true));
  for (let i = 0; i < 10; i++) {
    expect(room.entities.has(ITEM)).toBe(room.entities.has(THING));
    inHand();
    rig.frames(room, 1);
    if (i % 2) rig.line.sync();
  }
  expect([room.entities.has(item.id), room.entities.has(carrier.id)]).toEqual([false, false]);
});

it("draws a parent and a child that change places, and survives a server's cycle", async () => {
  const { carrier, item, server, play, pickUp } = await running(false);
  pickUp();
  play(10);
  for (const fields of [{}, { $parent: THING }]) {
    for (let i = 0; i < 5; i++) {
      server.item = { x: fields.$parent ? 0 : 108, fields };
      server.more = (sync) => sync.enter(THING, { $parent: ITEM }, 0);
      play(1, () => expect(Math.abs(carrier.position.x - 108) + Math.abs(item.position.x - 108)).toBeLessThan(3));
    }
  }
  expect(item.latest.position.x).toBeTypeOf("number");
});
