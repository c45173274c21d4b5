// Seats that outlast a page.
import { setMaxListeners } from "node:events";
import { describe, expect, it, vi } from "vitest";
import type { JoinOptions } from "../src/index.ts";
import * as wire from "../src/protocol.ts";
import { Rig, records, THING, URL, welcome } from "./rig.ts";

/** Loads a page in a tab that has this storage, and returns a way to leave it, which returns a way to come Back. */
function load(storage: Map<string, string>) {
  const page = new EventTarget();
  setMaxListeners(0, page);
  vi.stubGlobal("addEventListener", page.addEventListener.bind(page));
  vi.stubGlobal("sessionStorage", {
    getItem: (key: string) => storage.get(key) ?? null,
    setItem: (key: string, value: string) => storage.set(key, value),
    removeItem: (key: string) => storage.delete(key),
  });
  return () => {
    page.dispatchEvent(new Event("pagehide"));
    return () => page.dispatchEvent(Object.assign(new Event("pageshow"), { persisted: true }));
  };
}

async function tokenSent(storage: Map<string, string>, options = {}) {
  load(new Map(storage));
  const rig = new Rig();
  await rig.joined(undefined, options);
  return rig.line.hello?.resume;
}

describe("a page refresh", () => {
  it("does not put a player who has signed in back in their seat as a guest", async () => {
    for (const [before, after, sent] of [
      [undefined, undefined, "first"],
      [undefined, "ann", undefined],
      ["ann", undefined, "first"],
    ]) {
      const storage = new Map<string, string>();
      const unload = load(storage);
      await new Rig().joined(undefined, { token: before });
      unload();
      expect(await tokenSent(storage, { token: after })).toBe(sent);
    }
  });

  it("takes the seat back, but a duplicated tab or another wish does not", async () => {
    const storage = new Map<string, string>();
    const unload = load(storage);
    await new Rig().joined();
    expect(await tokenSent(storage)).toBeUndefined();
    vi.unstubAllGlobals();
    load(storage);
    unload();
    expect(await tokenSent(storage)).toBe("first");
    expect(await tokenSent(storage, { invite: "CODE" })).toBe("first");
    for (const wish of [
      { invite: "OTHER" },
      { room: "r2" },
      { room: "" },
      { invite: "" },
      { create: true },
      { spectate: true },
      { type: "b" },
      { resume: false },
    ]) {
      expect(await tokenSent(storage, wish)).toBeUndefined();
    }
  });

  it("says how far the last page had got, and that it has made no call", async () => {
    const storage = new Map<string, string>();
    const unload = load(storage);
    const last = new Rig();
    (await last.joined()).me.call("jump");
    last.line.sync();
    unload();
    load(storage);
    const rig = new Rig();
    await rig.joined();
    expect([rig.line.hello?.tick, rig.line.hello?.nextCall]).toEqual([602, undefined]);
  });

  it("first tells the old page of what it had yet to draw", async () => {
    const storage = new Map<string, string>();
    const unload = load(storage);
    const last = new Rig();
    const room = await last.joined(records().base().add(THING, THING).enter(THING, {}, 0));
    const heard: unknown[] = [];
    room.onEvent("said", (text) => heard.push(text));
    last.frames(room, 2);
    last.line.sync(records().say(THING, "hi"));
    expect(heard).toEqual([]);
    unload();
    load(storage);
    const rig = new Rig();
    await rig.joined();
    expect([heard, rig.line.hello?.tick]).toEqual([["hi"], 602]);
  });

  it.each([
    ["no socket opens", 1006, "unreachable"],
    ["the link drops", 1006, "unreachable"],
    ["the server is busy", 4013, "unavailable"],
  ])("tries for its seat for 5 s if %s, and then keeps it for the next join", async (when, status, code) => {
    const storage = await leftBy({});
    load(storage);
    const rig = new Rig();
    const failure = rig.join().catch((error) => error.code);
    for (let tries = 0; tries < 6; tries++) {
      if (when !== "no socket opens") await rig.line.open();
      rig.line.hangUp(status);
      await rig.wait(1000);
    }
    expect([await failure, rig.lines.length]).toEqual([code, 6]);
    expect(rig.lines.filter(({ hello }) => hello && hello.resume !== "token0")).toEqual([]);
    expect(await tokenSent(storage)).toBe("token0");
  });

  it("asks the server that it came by if its seat's own is silent, and joins anew on that one's word", async () => {
    const storage = new Map<string, string>();
    const unload = load(storage);
    const last = new Rig();
    void last.join();
    await last.line.open();
    last.line.json(wire.REDIRECT, { url: "/b/umpire" });
    await last.line.accept();
    unload();
    load(storage);
    const rig = new Rig();
    void rig.join();
    rig.line.hangUp(1006);
    await rig.line.open();
    rig.line.hangUp(4015);
    await rig.line.open();
    expect(rig.lines.map(({ url, hello }) => [url, hello?.resume])).toEqual([
      ["ws://localhost/b/umpire", undefined],
      [URL, "first"],
      [URL, undefined],
    ]);
  });

  it("takes back a seat that a discarded page held, but none that this page holds", async () => {
    const storage = new Map<string, string>();
    load(storage);
    await new Rig().joined();
    vi.resetModules();
    const { join } = await import("../src/index.ts");
    load(storage);
    vi.stubGlobal("document", { wasDiscarded: true });
    const rig = new Rig();
    for (let joins = 0; joins < 2; joins++) {
      void join(URL, { socket: rig.socket });
      await rig.line.accept();
    }
    expect(rig.lines.map(({ hello }) => hello?.resume)).toEqual(["first", undefined]);
  });

  it.each([
    [4006, "kicked"],
    [4007, "banned"],
  ])("is told once that its seat ended with %d", async (status, code) => {
    const storage = new Map<string, string>();
    const unload = load(storage);
    await new Rig().joined();
    unload();
    const unloadAgain = load(storage);
    const rig = new Rig();
    const joining = rig.join();
    await rig.line.open();
    rig.line.hangUp(status, "cheating");
    await expect(joining).rejects.toMatchObject({ code, message: "cheating" });
    expect(rig.lines).toHaveLength(1);
    unloadAgain();
    expect(await tokenSent(storage)).toBeUndefined();
  });

  it.each([
    ["incompatible", 4001],
    ["too-slow", 4009],
    ["room-closed", 4010],
    ["room-failed", 4011],
    ["shutdown", 4012],
    ["expired", 4015],
  ])("joins anew if its seat ended as %s, and leaves nothing behind on leaving", async (_, status) => {
    const storage = new Map<string, string>();
    const unload = load(storage);
    await new Rig().joined();
    unload();
    load(storage);
    const rig = new Rig();
    const joining = rig.join();
    await rig.line.open();
    rig.line.json(wire.FAREWELL, { message: "it is over" });
    rig.line.hangUp(status);
    await rig.line.accept();
    expect(rig.lines.map((line) => line.hello?.resume)).toEqual(["first", undefined]);
    (await joining).leave();
    expect([...storage.values()]).toEqual(["[]"]);
  });
});

/** Returns the storage that a page leaves after it has joined with each of these, in rooms r0, r1 and so on. */
async function leftBy(...wishes: JoinOptions[]): Promise<Map<string, string>> {
  const storage = new Map<string, string>();
  const unload = load(storage);
  const rig = new Rig();
  for (const [i, wish] of wishes.entries()) {
    void rig.join(wish);
    await rig.line.accept(undefined, { room: `r${i}`, invite: `CODE${i}`, resume: `token${i}` });
  }
  unload();
  return storage;
}

describe("a page with several seats", () => {
  it.each<[JoinOptions[]]>([
    [[{ room: "r0" }, { room: "r1" }]],
    [[{ room: "r0" }, {}]],
    [[{}, { invite: "CODE1" }]],
    [[{ create: true }, { create: true }]],
    [[{ filter: { map: "a" } }, { filter: { map: "b" } }]],
  ])("takes each back: %j", async (wishes) => {
    load(await leftBy(...wishes));
    const rig = new Rig();
    for (const wish of wishes) void rig.join(wish);
    for (const line of rig.lines) await line.open();
    expect(rig.lines.map(({ hello }) => hello?.resume)).toEqual(["token0", "token1"]);
  });

  it("gives a join that names no room the seat that was not named, or else the newest", async () => {
    expect(await tokenSent(await leftBy({ room: "r0" }, {}, { room: "r2" }))).toBe("token1");
    expect(await tokenSent(await leftBy({ room: "r0" }, { room: "r1" }))).toBe("token1");
  });

  it("remembers only the newest", async () => {
    const storage = await leftBy(...Array.from({ length: 20 }, (_, i) => ({ room: `r${i}` })));
    expect(JSON.parse([...storage.values()][0])).toHaveLength(16);
    expect(await tokenSent(storage, { room: "r19" })).toBe("token19");
  });
});

it.each(["code0", "c0deO", " Co-de 0.", "ＣＯＤＥ０", "CO\u200bDE0", "https://play.test/?invite=CODE0"])(
  "takes the seat back for the invite %s",
  async (invite) => expect(await tokenSent(await leftBy({ invite: "CODE0" }), { invite })).toBe("token0"),
);

it.each(["CODE1", "codel", "CODEI", "?invite=%43ODE1"])("takes the seat back that was joined as %s", async (invite) => {
  expect(await tokenSent(await leftBy({}, { invite }), { invite })).toBe("token1");
  expect(await tokenSent(await leftBy({}, { invite }), { invite: "CODEi" })).toBe("token1");
});

describe("a join that is cancelled", () => {
  it.each([
    ["before it starts", "token0"],
    ["at once", "token0"],
    ["after its hello", "token0"],
    ["after its welcome", "newer"],
  ])("%s leaves an earlier page's seat for the next", async (when, token) => {
    const storage = await leftBy({});
    load(storage);
    const rig = new Rig();
    const cancel = new AbortController();
    if (when === "before it starts") cancel.abort();
    const joining = rig.join({ signal: cancel.signal }).catch((error) => error.code);
    if (when.startsWith("after")) await rig.line.open();
    if (when.endsWith("welcome")) rig.line.json(wire.WELCOME, { ...welcome, room: "r0", resume: token });
    cancel.abort();
    expect([await joining, rig.line?.closedWith ?? "no code"]).toEqual(["left", "no code"]);
    expect(await tokenSent(storage)).toBe(token);
  });

  it("gives up a seat that is new", async () => {
    const storage = new Map<string, string>();
    const unload = load(storage);
    const rig = new Rig();
    const cancel = new AbortController();
    rig.join({ signal: cancel.signal }).catch(() => {});
    await rig.line.open();
    rig.line.json(wire.WELCOME, welcome);
    cancel.abort();
    unload();
    expect([rig.line.closedWith, await tokenSent(storage)]).toEqual([1000, undefined]);
  });
});

describe("a page that comes Back from the browser's cache", () => {
  it("resumes at once, and keeps its calls and its seat", async () => {
    const storage = new Map<string, string>();
    const leave = load(storage);
    const rig = new Rig();
    const room = await rig.joined();
    void room.me.call("jump");
    const back = leave();
    rig.now += 60_000;
    back();
    await rig.line.accept(undefined, { resumed: true }, 700);
    expect(rig.line.hello).toMatchObject({ resume: "first", tick: 600, nextCall: 2 });
    expect([room.status, rig.line.ops("call").length, await tokenSent(storage)]).toEqual(["connected", 1, undefined]);
  });

  it("takes over from a page that played in its seat meanwhile", async () => {
    const storage = new Map<string, string>();
    const leave = load(storage);
    const [first, second] = [new Rig(), new Rig()];
    const room = await first.joined();
    const call = room.me.call("jump").catch((error) => error.code);
    const back = leave();
    const leaveSecond = load(storage);
    void second.join();
    await second.line.accept(undefined, { resume: "second" }, 800);
    leaveSecond();
    back();
    first.lines[0].hangUp(4014);
    await first.line.accept(undefined, { resume: "third" }, 900);
    expect(first.line.hello).toMatchObject({ resume: "second", tick: 800 });
    expect([first.line.hello?.nextCall, await call, room.status]).toEqual([undefined, "lost", "connected"]);
    expect(first.line.ops("call")).toEqual([]);
  });
});
