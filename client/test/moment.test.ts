// When the game is told of what happens: as it is drawn, or as it arrives.
import { describe, expect, it } from "vitest";
import type { Entity, JoinOptions } from "../src/index.ts";
import { pitchOf } from "../src/predict/index.ts";
import * as wire from "../src/protocol.ts";
import type { Writer } from "../src/writer.ts";
import { ME, Rig, ROOM, records, THING, welcome } from "./rig.ts";

const SHELL = THING + 1;
const RIVAL = THING + 2;
const mine = { $owner: { player: ME, may: 0 } };

/** A page that is drawing, on a link with 100 ms of jitter, so that it draws four syncs behind. */
async function drawing(options: JoinOptions = {}) {
  const rig = new Rig();
  const room = await rig.joined(records().base().add(THING, THING).enter(THING, { score: 1 }, 0), options);
  const log: string[] = [];
  const names = { [ROOM]: "room", [ME]: "me", [THING]: "thing", [SHELL]: "shell", [RIVAL]: "rival" };
  const note = (what: string, { id }: Entity) => log.push(`${names[id]} ${what}`);
  room.onAdd((entity) => note("added", entity));
  room.onChange("score", (entity, score) => note(`scores ${score}`, entity));
  room.onChange("name", (entity, name) => note(`is ${name}`, entity));
  room.onEvent("said", (text, entity) => note(`says ${text}`, entity));
  room.onRemove((entity, reason) => note(reason, entity));
  /** Delivers a sync, and draws the two frames before the next. */
  const play = (body: Writer = records()) => {
    rig.line.sync(body);
    rig.frames(room, 2);
  };
  for (let burst = 0; burst < 50; burst++) {
    rig.frames(room, 8);
    for (let i = 0; i < 4; i++) rig.line.sync();
  }
  rig.frames(room, 2);
  log.length = 0;
  const settle = () => {
    for (let i = 0; i < 6; i++) play();
  };
  return { rig, room, log, play, settle, thing: room.entities.get(THING) as Entity };
}

/** Flies a shell at 30 m/s into a target at 10 m. Returns where it was in each frame, and in each callback. */
async function flyShell(options: JoinOptions, fields = {}) {
  const { rig, room } = await drawing(options);
  const path: number[] = [];
  const at: Record<string, number> = {};
  room.onChange("score", (shell) => (at.armed = shell.position.x));
  room.onEvent("said", (_, shell) => (at.exploded = shell.position.x));
  room.onRemove((shell) => (at.removed = shell.position.x));
  for (let x = 0; x < 20; x++) {
    const body = records();
    if (x === 0) body.add(SHELL, SHELL);
    if (x === 10) body.remove(SHELL, 0, true);
    if (x <= 10) body.enter(SHELL, { ...fields, score: +(x >= 5) }, x);
    rig.line.sync(x === 10 ? body.say(SHELL, "bang") : body);
    for (let i = 0; i < 2; i++) {
      rig.frames(room, 1);
      const shell = room.entities.get(SHELL);
      if (shell) path.push(shell.position.x);
    }
  }
  return { path, at };
}

describe("what happens to a drawn entity", () => {
  it("happens where it is drawn, and it moves from its first frame to its last", async () => {
    const { path, at } = await flyShell({});
    expect(at).toEqual({ armed: 5, exploded: 10, removed: 10 });
    expect(path[0]).toBeLessThanOrEqual(0.5);
    expect(path.at(-1)).toBeGreaterThanOrEqual(9.49);
    for (let i = 1; i < path.length; i++) expect(path[i] - path[i - 1]).toBeCloseTo(0.5, 1);
  });

  it("happens on arrival if it is the player's own, which the callbacks find where it happened", async () => {
    const { path, at } = await flyShell({}, mine);
    expect(at).toEqual({ armed: 5, exploded: 10, removed: 10 });
    expect(path.at(-1)).toBeLessThan(7);
    expect(path).toEqual([...path].sort());
  });

  it("is found where it happened by a page that never draws", async () => {
    const rig = new Rig();
    const room = await rig.joined(records().base().add(SHELL, SHELL).enter(SHELL, {}, 0));
    const shell = room.entities.get(SHELL) as Entity;
    const seen: number[] = [];
    room.onEvent("said", () => seen.push(shell.position.x));
    rig.line.sync(records().enter(SHELL, {}, 1).say(SHELL, "fizz"));
    rig.line.sync(records().remove(SHELL, 0, true).enter(SHELL, {}, 2).say(SHELL, "bang"));
    expect([...seen, shell.position.x]).toEqual([1, 2, 2]);
  });

  it("happens on arrival for a page that asks, which is early", async () => {
    const { path, at } = await flyShell({ immediate: true });
    expect(at.exploded).toBeLessThan(7);
    expect(path.slice(0, 4)).toEqual([0, 0, 0, 0]);
  });

  it("cannot be read before it is told, and is told in order", async () => {
    const { room, log, play, settle, thing } = await drawing();
    play(records().add(SHELL, SHELL).enter(SHELL, { score: 7 }, 0).change(THING, { score: 2, $team: 3 }));
    play(records().change(SHELL, { score: 8 }).say(SHELL, "a").say(THING, "b"));
    play(records().remove(THING, 0, false).change(THING, { score: 3 }).say(THING, "c"));
    expect([log, room.entities.has(SHELL), thing.get("score"), thing.team]).toEqual([[], false, 1, 0]);
    room.onAdd((entity) => entity.id === SHELL && log.push(`with ${entity.get("score")} and ${thing.get("score")}`));
    settle();
    expect(log).toEqual([
      ...["shell added", "with 7 and 2", "thing scores 2"],
      ...["shell scores 8", "shell says a", "thing says b"],
      ...["thing scores 3", "thing says c", "thing hidden"],
    ]);
  });

  it("is told with a teleport's new place, and leaves `latest` the newest", async () => {
    const { room, play, settle, thing } = await drawing();
    const seen: number[] = [];
    room.onChange("$teleports", ({ position }) => seen.push(position.x));
    play(records().enter(THING, { $teleports: 1 }, 50));
    play(records().remove(THING, 0, true));
    play();
    expect([thing.position.x, thing.latest.position.x]).toEqual([0, 50]);
    settle();
    expect(seen).toEqual([50]);
  });

  it("appears on arrival if it came into view as the player spawned or teleported", async () => {
    const { log, play, settle } = await drawing();
    const body = { $owner: { player: ME, may: wire.MAY_MOVE } };
    play(records().add(RIVAL, RIVAL).enter(RIVAL, body, 0).add(SHELL, SHELL).enter(SHELL, {}, 5).reset(RIVAL, 1));
    expect(log).toEqual(["rival added", "shell added"]);
    play(records().remove(SHELL, 0, false));
    settle();
    log.length = 0;
    const moved = records().enter(RIVAL, { ...body, $teleports: 1 }, 50);
    play(moved.add(SHELL, SHELL).enter(SHELL, {}, 55).reset(RIVAL, 2, 50));
    expect(log).toEqual(["shell added"]);
    play(records().remove(SHELL, 0, false));
    settle();
    log.length = 0;
    play(records().add(SHELL, SHELL).enter(SHELL, {}, 95)); // just before
    expect(log).toEqual([]);
    play(
      records()
        .enter(RIVAL, { ...body, $teleports: 2 }, 90)
        .reset(RIVAL, 3, 90),
    );
    expect(log).toEqual(["shell added"]);
  });

  it("comes first when the entity becomes this player's, even as a new copy", async () => {
    const { rig, log, play } = await drawing();
    play(records().say(THING, "a"));
    play(records().remove(THING, 0, false));
    rig.line.sync(records().add(THING, THING).enter(THING, mine, 0).say(THING, "b"));
    expect(log).toEqual(["thing says a", "thing hidden", "thing added", "thing says b"]);
  });

  it("does not undo this client's own write", async () => {
    const { rig, log, play, settle, thing } = await drawing();
    play(records().change(THING, { name: "old" }));
    thing.set("name", "new");
    rig.line.sync(records().change(THING, { name: "new" }).byte(wire.TAG_WRITTEN).uint(1));
    settle();
    expect(log).toEqual(["thing is new"]);
  });

  it("can still find its owner, who has left", async () => {
    const { room, log, play, settle } = await drawing();
    const $player = { connected: true, spectator: false, bot: false };
    play(records().add(RIVAL, RIVAL).enter(RIVAL, { $player }));
    play(records().remove(THING, 0, true).remove(RIVAL, 0, true));
    expect([room.entities.has(THING), room.players.has(RIVAL)]).toEqual([true, true]);
    settle();
    expect(log).toEqual(["rival added", "thing destroyed", "rival destroyed"]);
  });

  it.each([
    ["closes", 4010],
    ["loses its link", 1006],
  ])("is told before the status when the room %s", async (_, code) => {
    const { rig, room, log, play } = await drawing();
    room.onStatus(() => log.push("status"));
    play(records().say(THING, "last"));
    rig.line.hangUp(code);
    expect(log).toEqual(["thing says last", "status"]);
    room.leave();
  });
});

it("tells at once of the room, the player and what they own, until the sync that takes it away", async () => {
  const { rig, log, settle } = await drawing();
  rig.line.sync(records().add(SHELL, SHELL).enter(SHELL, mine, 0).say(THING, "late").say(ROOM, "a").say(ME, "b"));
  rig.line.sync(records().change(SHELL, { $owner: undefined, score: 1 }));
  rig.line.sync(records().change(SHELL, { score: 2 }));
  expect(log.splice(0)).toEqual(["shell added", "room says a", "me says b", "shell scores 1"]);
  settle();
  expect(log).toEqual(["thing says late", "shell scores 2"]);
});

describe("a first listener", () => {
  it("gets the notices and events that came with joining and since, and a second gets none", async () => {
    const rig = new Rig();
    const joining = rig.join();
    await rig.line.open();
    rig.line.json(wire.WELCOME, { ...welcome, resumed: true });
    rig.line.json(wire.NOTICE, { kind: "gap", message: "" });
    rig.line.full(600, records().base().say(ME, "a"));
    const room = await joining;
    rig.line.sync(records().say(ME, "b"));
    const logs: unknown[][] = [[], []];
    for (const log of logs) {
      room.onNotice(({ kind }) => log.push(kind));
      room.onEvent("said", (text) => log.push(text));
    }
    rig.line.sync(records().say(ME, "c"));
    expect(logs).toEqual([["gap", "a", "b", "c"], ["c"]]);
  });

  it.each([
    [0, 1500, 1000],
    [1500, 0, 1500],
  ])("after %d events with joining and %d since, gets the last %d", async (first, later, kept) => {
    const texts = Array.from({ length: first + later }, (_, i) => `${i}`);
    const rig = new Rig();
    const room = await rig.joined(texts.slice(0, first).reduce((body, text) => body.say(ME, text), records().base()));
    for (const text of texts.slice(first)) rig.line.sync(records().say(ME, text));
    const heard: unknown[] = [];
    room.onEvent("said", (text) => heard.push(text));
    expect(heard).toEqual(texts.slice(-kept));
  });
});

describe("nothing piles up", () => {
  it("in a tab that stops drawing", async () => {
    const { rig, log } = await drawing();
    for (let i = 1; i <= 300; i++) {
      rig.line.sync(records().say(THING, `${i}`));
      expect(i - log.length).toBeLessThanOrEqual(i > 8 ? 0 : 8);
      await rig.wait(100 / 3);
    }
    expect(log).toEqual(Array.from({ length: 300 }, (_, i) => `thing says ${i + 1}`));
  });

  it("when many syncs come between two frames", async () => {
    const { rig, log } = await drawing();
    for (let i = 1; i <= 300; i++) {
      rig.line.sync(records().say(THING, `${i}`));
      expect(i - log.length).toBeLessThanOrEqual(17);
    }
    expect(log).toEqual(log.map((_, i) => `thing says ${i + 1}`));
  });
});

describe("a scale", () => {
  it("snaps when it flips, and eases when it grows", async () => {
    const { rig, room, thing } = await drawing();
    const drawn = { x: new Set<number>(), y: new Set<number>() };
    for (let i = 0; i < 8; i++) {
      rig.line.sync(records().change(THING, { $scale: { x: -1, y: 2, z: 1 } }));
      for (let frame = 0; frame < 2; frame++) {
        rig.frames(room, 1);
        drawn.x.add(thing.scale.x);
        drawn.y.add(thing.scale.y);
      }
    }
    expect([...drawn.x]).toEqual([1, -1]);
    expect(drawn.y.size).toBeGreaterThan(2);
  });

  it("snaps in a control too", async () => {
    const rig = new Rig();
    const room = await rig.joined(records().base().owned(THING).reset(THING, 1));
    const thing = room.entities.get(THING) as Entity;
    room.onStep(() => {
      if (thing.control) thing.control.scale.x *= -1;
    });
    const drawn = new Set<number>();
    for (let i = 0; i < 20; i++) {
      rig.now += 7;
      room.update();
      drawn.add(thing.scale.x);
    }
    expect([...drawn].sort()).toEqual([-1, 1]);
  });
});

describe("after leave", () => {
  it("what was waiting is not told", async () => {
    const { room, log, play, settle } = await drawing();
    play(records().say(THING, "a"));
    room.leave();
    settle();
    expect(log).toEqual([]);
  });

  it.each([false, true])("the rest of a sync is not told (immediate: %s)", async (immediate) => {
    const { room, log, play, settle } = await drawing({ immediate });
    room.onChange("score", () => room.leave());
    room.onChange("score", () => log.push("a later listener"));
    room.onStatus((status) => log.push(status));
    play(records().remove(THING, 0, true).change(THING, { score: 2 }).say(THING, "a"));
    settle();
    expect(log).toEqual(["thing scores 2", "closed"]);
  });

  it("the steps that were due do not run", async () => {
    const { rig, room } = await drawing();
    let steps = 0;
    room.onStep(() => {
      steps++;
      room.leave();
    });
    rig.now += 100;
    room.update();
    expect(steps).toBe(1);
  });

  it.each([4010, 1006])("nothing is told, if news that close code %d releases is what leaves", async (code) => {
    const { rig, room, log, play } = await drawing();
    room.onStatus((status) => log.push(status));
    room.onEvent("said", () => {
      room.leave();
      log.push("left");
    });
    play(records().say(THING, "a").say(THING, "b"));
    rig.line.hangUp(code);
    await rig.wait(1000);
    expect([log, room.error?.code, rig.lines.length]).toEqual([["thing says a", "closed", "left"], "left", 1]);
  });

  it("a later listener is not told of the close on which an earlier one left", async () => {
    const { rig, room, log } = await drawing();
    room.onStatus(() => room.leave());
    room.onStatus((status) => log.push(status));
    rig.line.hangUp(4010);
    expect(log).toEqual([]);
  });

  it("an older status is not told", async () => {
    const { rig, room, log } = await drawing();
    room.onStatus((status) => status === "reconnecting" && room.leave());
    room.onStatus((status) => log.push(status));
    rig.line.hangUp(1006);
    expect(log).toEqual(["closed"]);
  });
});

it("draws a pitch between syncs, in step with the position", async () => {
  const { rig, room, thing } = await drawing();
  expect(pitchOf(room, thing)).toBe(0);
  const between: number[] = [];
  // It holds still for some syncs, and must not start toward the next change early.
  for (const x of [0, 1, 2, 3, 3, 3, 3, 9, 4, 4, 4, 4, 4, 4, 4, 4]) {
    const body = records();
    if (!x) body.add(SHELL, SHELL);
    rig.line.sync(body.enter(SHELL, { stance: { crouched: false, pitch: x / 8 } }, x));
    for (let i = 0; i < 2; i++) {
      rig.frames(room, 1);
      const shell = room.entities.get(SHELL);
      if (!shell) continue;
      expect(pitchOf(room, shell) * 8).toBeCloseTo(shell.position.x, 4);
      if (Math.abs(shell.position.x - Math.round(shell.position.x)) > 0.05) between.push(shell.position.x);
    }
  }
  expect(between.length).toBeGreaterThanOrEqual(4);
});
