import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import type { Entity, Room } from "../src/index.ts";
import * as wire from "../src/protocol.ts";
import { decode } from "../src/values.ts";
import { Writer } from "../src/writer.ts";
import { ME, Rig, records, SYNC_MS, THING, thrown, welcome } from "./rig.ts";
import { mutate, RUNS, seeded } from "./seeded.ts";

/** A real room's messages, with the whole of one value after each. internal/patch records them. */
const frames = readFileSync(new URL("../testdata/items.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line) as { message: string; hoard?: string });
const messages = frames.map(({ message }) => new Uint8Array(Buffer.from(message, "base64")));
const recordedSlots: wire.Slot[] = JSON.parse(new TextDecoder().decode(messages[0].subarray(1))).schema.slots;
const typeOf = (name: string) => (recordedSlots.find((slot) => slot.name === name) as wire.Slot).type;

async function replay() {
  const rig = new Rig();
  const joining = rig.join({ immediate: true });
  await rig.line.open();
  for (const message of messages.slice(0, 2)) rig.line.deliver(message);
  const room = await joining;
  const play = (after: (thing: Entity, hoard: string) => void) => {
    for (let i = 2; i < frames.length; i++) {
      rig.now += SYNC_MS;
      rig.line.deliver(messages[i]);
      const thing = [...room.entities.values()].find((entity) => entity.has("public"));
      if (thing) after(thing, frames[i].hoard as string);
    }
  };
  return { rig, room, play };
}

/** Returns a callback, and the items that it has been told of. */
function mirror() {
  const told = new Map<unknown, unknown>();
  const listen = (_: Entity, key: unknown, item: unknown, previous: unknown) => {
    expect(previous).toEqual(told.get(key));
    expect(item).not.toEqual(previous);
    if (item === undefined) told.delete(key);
    else told.set(key, item);
  };
  return { told, listen };
}

describe("seeded changes recorded from a real room", () => {
  it("leave the values that Go has, change no old one, and match every checksum", async () => {
    const { room, play } = await replay();
    const kept: [unknown, unknown][] = [];
    const keys = new Set<string>();
    play((thing, hoard) => {
      const whole = decode(Buffer.from(hoard, "base64"), typeOf("public"));
      expect(thing.get("public")).toEqual(whole);
      kept.push([thing.get("public"), whole]);
      for (const key of thing.get("public").names.keys()) keys.add(key);
    });
    for (const [value, whole] of kept) expect(value).toEqual(whole);
    expect([kept.length, room.status, room.stats.desyncs, keys.has("__proto__")]).toEqual([150, "connected", 0, true]);
  });

  it("are told item by item", async () => {
    const { room, play } = await replay();
    const [secret, queue, ranks, tiles] = [mirror(), mirror(), mirror(), mirror()];
    room.onItem("secret", secret.listen);
    room.onItem("queue", queue.listen);
    room.onItem("public", (hoard) => hoard.ranks, ranks.listen);
    room.onItem("public", (hoard) => hoard.tiles, tiles.listen);
    play((thing) => {
      expect(secret.told).toEqual(new Map(thing.get("secret")));
      expect(queue.told).toEqual(new Map(thing.get("queue").entries()));
      expect(ranks.told).toEqual(thing.get("public").ranks);
      expect(tiles.told).toEqual(new Map(thing.get("public").tiles.entries()));
    });
  });

  it("ask for the full state, and play on, if the game has emptied a list", async () => {
    const { room, play } = await replay();
    play((thing) => thing.get("public").slots.splice(0) && thing.get("queue").splice(0));
    expect([room.status, room.stats.desyncs]).toEqual(["connected", 1]);
  });

  it("play on or close with a reason when a message is damaged", { timeout: 60_000 }, async () => {
    const outcomes = new Set<unknown>();
    for (let seed = 1; seed <= RUNS / 10; seed++) {
      const below = seeded(seed);
      const { rig, room } = await replay();
      room.onItem("secret", () => {});
      const damaged = 3 + below(30);
      for (let i = 2; i < 40; i++) rig.line.deliver(i === damaged ? mutate(messages[i], below) : messages[i]);
      outcomes.add(room.error?.code);
      expect(room.error?.cause).not.toBeInstanceOf(TypeError);
      room.leave();
    }
    expect(outcomes).toEqual(new Set([undefined, "protocol"]));
  });
});

const BAG = welcome.schema.slots.push({ name: "bag", type: typeOf("secret"), writable: true }) - 1;
const QUEUE = welcome.schema.slots.push({ name: "queue", type: typeOf("queue") }) - 1;
welcome.plugins = ["lists"];
const slot = (item: string, count = 1) => ({ item, count });
const bagOf = (...keys: string[]) => new Map(keys.map((key) => [key, slot(key)]));

/** A sync with a patch of one of THING's slots. */
const patched = (index: number, ...patch: number[]) =>
  new Writer()
    .byte(wire.TAG_FIELDS)
    .entity(THING)
    .uint(3 + 3 * index)
    .raw([...patch, 0]);

async function holding() {
  const rig = new Rig();
  const values = {
    $owner: { player: ME, may: 2 },
    bag: bagOf("axe", "bow"),
    queue: [...bagOf("a", "b", "c").values()],
  };
  const room = await rig.joined(records().base().add(THING, THING).enter(THING, values));
  return { rig, room, thing: room.entities.get(THING) as Entity };
}

function log(room: Room) {
  const told: string[] = [];
  const stop = room.onItem("bag", (_, key, item, previous) => told.push(`${key} ${previous?.count} ${item?.count}`));
  return { told, stop };
}

it("keeps the elements that a patch leaves, wherever they move", async () => {
  const { rig, thing } = await holding();
  const [queue, bag] = [thing.get("queue"), thing.get("bag")];
  rig.line.sync(patched(QUEUE, 3, 1, 0, 12, 2, 5));
  rig.line.sync(patched(BAG, 12, 2, 2, 9));
  expect(thing.get("queue")).toEqual([slot("b"), slot("c", 5)]);
  expect(thing.get("queue")[0]).toBe(queue[1]);
  expect(thing.get("bag").get("axe")).toBe(bag.get("axe"));
  expect([thing.get("bag").get("bow"), bag.get("bow")]).toEqual([slot("bow", 9), slot("bow")]);
});

it("adds what is there at once, and removes an entity's items as it goes", async () => {
  const { rig, room } = await holding();
  const [{ told }, stopped] = [log(room), log(room)];
  expect(told.splice(0)).toEqual(["axe undefined 1", "bow undefined 1"]);
  stopped.stop();
  rig.line.sync(new Writer().byte(wire.TAG_DROP).uint(THING));
  expect(told).toEqual(["axe 1 undefined", "bow 1 undefined"]);
  expect(stopped.told).toHaveLength(2);
});

it("tells of the page's own write at once, and of its undoing", async () => {
  const { rig, room, thing } = await holding();
  const { told } = log(room);
  told.length = 0;
  thing.set("bag", bagOf("cap", "axe"));
  expect(told.splice(0)).toEqual(["bow 1 undefined", "cap undefined 1"]);
  rig.line.sync(patched(BAG, 12, 2, 2, 9)); // It is against the server's value.
  expect(told).toEqual([]);
  rig.line.sync(new Writer().byte(wire.TAG_WRITTEN).uint(1));
  expect(told).toEqual(["cap 1 undefined", "bow undefined 9"]);
});

it("tells nothing stale to a callback that writes, and goes on after one that throws", async () => {
  const { room, thing } = await holding();
  const told: string[] = [];
  room.onItem("bag", (_, key, item) => {
    if (told.push(`${key} ${!!item}`) > 1) return;
    thing.set("bag", bagOf("axe", "cap"));
    throw new Error("oops");
  });
  expect([told, thrown.splice(0).length]).toEqual([["axe true", "cap true"], 1]);
});

it("names what is wrong with a map that the game gives", async () => {
  const { room, thing } = await holding();
  expect(() => thing.set("bag", { axe: slot("axe") })).toThrow("bag must be a Map, not an object");
  expect(() => thing.set("bag", new Map([[1, slot("axe")]]))).toThrow("bag[0].key must be a string, not 1");
  expect(() => thing.set("bag", bagOf(...Array.from({ length: 101 }, (_, i) => `${i}`)))).toThrow("the limit of 100");
  expect(() => room.onItem("bga", () => {})).toThrow('no property or component "bga"');
});
