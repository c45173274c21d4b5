import { describe, expect, it } from "vitest";
import type { Room } from "../src/index.ts";
import * as wire from "../src/protocol.ts";
import { ME, Rig, ROOM, records, THING, thrown } from "./rig.ts";

const withThing = (fields = {}) => records().base().add(1, THING).enter(THING, fields);

function watch(room: Room): string[] {
  const log: string[] = [];
  room.onAdd((e) => log.push(`add ${e.id - ROOM}`));
  room.onRemove((e, reason) => log.push(`${reason} ${e.id - ROOM}`));
  room.onEvent("said", (text, e) => log.push(`${e.id - ROOM} said ${text}`));
  for (const name of ["score", "name", "ink"]) {
    room.onChange(name, (_, value, old) => log.push(`${name} ${JSON.stringify(old)} to ${JSON.stringify(value)}`));
  }
  log.length = 0;
  return log;
}

describe("replicated state", () => {
  it("is there when join resolves, and onAdd reports it", async () => {
    const room = await new Rig().joined(withThing({ score: 3, $team: 2, $owner: { player: ME, may: 2 } }));
    const seen: number[] = [];
    room.onAdd((entity) => seen.push(entity.id));
    expect(seen).toEqual([ROOM, ME, THING]);
    expect([...room.players.values()]).toEqual([room.me]);
    expect([room.self.id, room.me.get("name"), room.me.player?.connected]).toEqual([ROOM, "Ann", true]);
    const thing = room.entities.get(THING);
    expect([thing?.owner, thing?.team, thing?.get("score"), thing?.has("ink")]).toEqual([ME, 2, 3, false]);
    expect(() => thing?.get("scroe")).toThrow(/no property or component "scroe".*score/);
  });

  it("tells leaving the view from being destroyed, and keeps what a second route shows", async () => {
    const rig = new Rig();
    const other = THING + 1;
    const log = watch(await rig.joined(withThing().add(2, THING, other).enter(other)));
    rig.line.sync(records().remove(1, 0, false));
    expect(log).toEqual([]);
    rig.line.sync(records().remove(2, 1, true).say(other, "bye"));
    rig.line.sync(records().byte(wire.TAG_DROP).uint(2));
    expect(log).toEqual(["3 said bye", "destroyed 3", "hidden 2"]);
  });

  it("fires callbacks after the whole sync, and survives one that throws", async () => {
    const rig = new Rig();
    const room = await rig.joined(withThing({ score: 1 }));
    const seen: unknown[] = [];
    room.onChange("score", () => {
      throw new Error("oops");
    });
    const stop = room.onChange("score", () => seen.push(room.me.get("name")));
    rig.line.sync(records().change(THING, { score: 2 }).change(ME, { name: "Bo" }));
    stop();
    rig.line.sync(records().change(THING, { score: 3 }));
    expect([seen, room.status, thrown.splice(0).length]).toEqual([["Bo"], "connected", 2]);
  });

  it("replaces a struct whose parts change", async () => {
    const rig = new Rig();
    const log = watch(await rig.joined(withThing({ ink: { level: 1, colour: 2 } })));
    const parts = 1 + 7 * 3 + 2;
    rig.line.sync(records().raw(Uint8Array.of(wire.TAG_CHANGES, 1, 1, 0, parts, 0b10, 9, 0)));
    expect(log).toEqual(['ink {"level":1,"colour":2} to {"level":1,"colour":9}']);
  });

  it("diffs a full sync against what it holds", async () => {
    const rig = new Rig();
    const [gone, unseen, born] = [THING + 1, THING + 2, THING + 3];
    const ink = { level: 1, colour: 2 };
    const room = await rig.joined(
      withThing({ score: 1, ink, name: "x" }).add(1, gone, unseen).enter(gone).enter(unseen),
    );
    const thing = room.entities.get(THING);
    const log = watch(room);
    rig.line.full(900, withThing({ score: 2, ink }).add(1, born).enter(born).byte(wire.TAG_DESTROYED).entity(gone));
    expect(log).toEqual(["add 5", "score 1 to 2", 'name "x" to undefined', "destroyed 3", "hidden 4"]);
    expect(room.entities.get(THING)).toBe(thing);
  });

  it("keeps the events that came with joining for their first listener", async () => {
    const room = await new Rig().joined(records().base().say(ROOM, "hello"));
    const heard: string[] = [];
    room.onEvent("said", (text) => heard.push(`first ${text}`));
    room.onEvent("said", (text) => heard.push(`second ${text}`));
    expect(heard).toEqual(["first hello"]);
  });

  it("reports each entity once to a listener added during onAdd", async () => {
    const rig = new Rig();
    const room = await rig.joined();
    const seen: number[] = [];
    room.onAdd((entity) => entity.id === THING && room.onAdd(({ id }) => seen.push(id - ROOM)));
    rig.line.sync(
      records()
        .add(1, THING, THING + 1)
        .enter(THING)
        .enter(THING + 1),
    );
    expect(seen).toEqual([0, 1, 2, 3]);
  });
});

describe("writes", () => {
  it("show at once, until the server has decided the last of them", async () => {
    const rig = new Rig();
    const room = await rig.joined();
    const log = watch(room);
    room.me.set("name", "B");
    room.me.set("name", "C");
    rig.line.sync(records().change(ME, { name: "B" }).byte(wire.TAG_WRITTEN).uint(1));
    expect(room.me.get("name")).toBe("C");
    rig.line.sync(records().byte(wire.TAG_WRITTEN).uint(2));
    expect(log).toEqual(['name "Ann" to "B"', 'name "B" to "C"', 'name "C" to "B"']);
  });

  it("throw at the call if they could never be accepted", async () => {
    const rig = new Rig();
    const { me } = await rig.joined();
    expect(() => me.set("score", 1)).toThrow('"score" is not writable');
    expect(() => me.set("name", 1)).toThrow("name must be a string");
    expect(() => me.set("name", "x".repeat(1500))).toThrow(/name takes 15\d\d bytes/);
    await rig.wait(100);
    expect([me.get("name"), rig.line.ops("write")]).toEqual(["Ann", []]);
  });
});

describe("calls", () => {
  it("go out without update or timers, and settle with the answer", async () => {
    const rig = new Rig();
    const { me } = await rig.joined();
    rig.now += 100;
    const [first, second] = [me.call("bank", { points: 3 }), me.call("jump")];
    me.send("jump");
    await Promise.resolve();
    expect(rig.line.updates).toHaveLength(1);
    const ops = rig.line.ops();
    expect(ops.map(({ op }) => op).join()).toBe("ack,step,ack,call,ack,call,ack,call");
    expect([ops[1].micros, ops[3].id, ops[5].id, ops[7].id]).toEqual([100_000, 1, 2, 0]);

    const text = (s: string) => new TextEncoder().encode(s);
    const answers = records().byte(wire.TAG_REPLY).uint(1).bytes(Uint8Array.of(14));
    rig.line.sync(answers.byte(wire.TAG_FAILURE).uint(2).bytes(text("cooldown")).bytes(text("too soon")).byte(0));
    await expect(first).resolves.toBe(7);
    await expect(second).rejects.toMatchObject({ name: "UmpireError", code: "cooldown", message: "too soon" });
    expect(() => me.call("bank", { points: 0.5 })).toThrow("bank.points must be an integer");
    expect(() => me.send("bnak")).toThrow('no RPC "bnak"');
  });
});
