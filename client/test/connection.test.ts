import { describe, expect, it, vi } from "vitest";
import { listRooms, type Room } from "../src/index.ts";
import * as wire from "../src/protocol.ts";
import { ME, Rig, records, SYNC_MS, THING, welcome } from "./rig.ts";

function statuses(room: Room): string[] {
  const log: string[] = [];
  room.onStatus((status, error) => log.push(error ? `${status}: ${error.code}` : status));
  return log;
}

describe("joining", () => {
  it.each([
    ["/game", "wss://play.test/game"],
    ["umpire#x", "wss://play.test/lobby/umpire"],
    ["http://localhost:8080/umpire", "ws://localhost:8080/umpire"],
    ["wss://other.test/u", "wss://other.test/u"],
  ])("resolves %s", async (url, dialled) => {
    vi.stubGlobal("location", { href: "https://play.test/lobby/" });
    const rig = new Rig();
    void rig.join({}, url);
    expect(rig.line.url).toBe(dialled);
  });

  it("does not wait for a close that a blocked socket never has", async () => {
    vi.stubGlobal("location", { href: "https://play.test/" });
    const rig = new Rig();
    const failure = rig.join().catch((error) => error);
    rig.line.dispatchEvent(new Event("error"));
    await rig.wait(1);
    expect(await failure).toMatchObject({ code: "unreachable", message: expect.stringContaining("connect-src") });
  });

  it("refuses an address or option that cannot work", async () => {
    await expect(new Rig().join({}, "localhost:8080")).rejects.toMatchObject({ code: "invalid" });
    await expect(new Rig().join({ filter: { level: 3 as never } })).rejects.toThrow("filter.level must be a string");
  });

  it("sends its options in the hello, and again with the ticket after a redirect", async () => {
    const rig = new Rig();
    const options = {
      ...{ type: "paint", schema: "f", version: "1.4" },
      ...{ create: true, private: true, filter: { map: "a" }, options: { name: "Ann" } },
    };
    const joining = rig.join({ ...options, token: async () => "secret" });
    await rig.wait(1);
    await rig.line.open();
    rig.line.json(wire.REDIRECT, { url: "https://b.test/umpire", ticket: "t" });
    rig.lines[0].hangUp(4018);
    await rig.wait(1);
    await rig.line.accept();
    const hello = { protocol: wire.VERSION, token: "secret", ...options };
    expect(rig.lines.map((line) => line.hello)).toEqual([hello, { ...hello, ticket: "t" }]);
    expect((await joining).status).toBe("connected");

    rig.line.hangUp(1006);
    await rig.wait(250);
    expect(rig.lines.slice(1).map((line) => line.url)).toEqual(["wss://b.test/umpire", "wss://b.test/umpire"]);
  });

  it.each([
    [4004, "the room is full", "full", "the room is full"],
    [4007, "cheating", "banned", "cheating"],
    [1006, "", "unreachable", "check that the server is running"],
    [4999, "", "closed", "code 4999"],
  ])("says why it was closed with %d", async (status, reason, code, message) => {
    const rig = new Rig();
    const joining = rig.join();
    rig.line.hangUp(status, reason);
    await expect(joining).rejects.toMatchObject({ code, message: expect.stringContaining(message) });
    expect(vi.getTimerCount()).toBe(0);
  });

  it("refuses another protocol version", async () => {
    const rig = new Rig();
    const joining = rig.join();
    await rig.line.open();
    rig.line.json(wire.WELCOME, { ...welcome, protocol: wire.VERSION + 1 });
    await expect(joining).rejects.toMatchObject({ code: "incompatible" });
  });

  it("gives up on a silent server, or when told to", async () => {
    const rig = new Rig();
    const cancel = new AbortController();
    const outcomes = Promise.allSettled([rig.join(), rig.join({ signal: cancel.signal })]);
    cancel.abort();
    await rig.wait(16_000);
    expect(await outcomes).toMatchObject([{ reason: { code: "unreachable" } }, { reason: { code: "left" } }]);
  });

  it("lists rooms", async () => {
    const fetch = vi.fn(async (_: URL) => Response.json([{ id: "r1" }]));
    vi.stubGlobal("fetch", fetch);
    expect(await listRooms("wss://play.test/umpire/", { type: "a&b" })).toEqual([{ id: "r1", metadata: {} }]);
    expect(String(fetch.mock.calls[0][0])).toBe("https://play.test/umpire/rooms?type=a%26b");
    fetch.mockResolvedValue(new Response("no such type", { status: 404 }));
    await expect(listRooms("ws://play.test")).rejects.toMatchObject({ code: "not-found" });
  });
});

describe("a joined room", () => {
  it("passes on notices and measures the round trip", async () => {
    const rig = new Rig();
    const room = await rig.joined();
    const notices: unknown[] = [];
    room.onNotice((notice) => notices.push(notice));
    rig.line.json(wire.NOTICE, { kind: "drain", message: "restarting", deadlineMs: 5 });
    rig.now += SYNC_MS;
    rig.line.sync(records().byte(wire.TAG_PONG).uint(1));
    expect(notices).toEqual([{ kind: "drain", message: "restarting", deadlineMs: 5 }]);
    expect(room.rtt).toBeCloseTo(1 / 30, 6);
    expect(room.serverTime).toBeCloseTo(602 / 60 + 1 / 60, 6);
  });

  it("acknowledges the last sync when the server pauses for it", async () => {
    const rig = new Rig();
    await rig.joined();
    rig.line.sync();
    await rig.wait(500);
    expect(rig.line.ops("ack")).toMatchObject([{ tick: 602 }]);
    rig.now += 3000;
    for (let i = 0; i < 45; i++) rig.line.sync();
    expect(rig.line.ops("ack").pop()).toMatchObject({ tick: 692 });
  });

  it("sends what is waiting before it leaves", async () => {
    const rig = new Rig();
    const room = await rig.joined();
    const log = statuses(room);
    room.me.send("jump");
    room.leave();
    expect([rig.line.ops("call").length, rig.line.closedWith, log]).toEqual([1, 1000, ["closed: left"]]);
    expect([room.me.send("jump"), vi.getTimerCount()]).toEqual([false, 0]);
  });

  it.each([4006, 4014])("does not resume after close code %d", async (code) => {
    const rig = new Rig();
    const room = await rig.joined();
    rig.line.hangUp(code, "because");
    await rig.wait(5000);
    expect([room.status, room.error?.message, rig.lines.length]).toEqual(["closed", "because", 1]);
  });
});

describe("resuming", () => {
  it("names the build that it was welcomed with", async () => {
    const rig = new Rig();
    const joining = rig.join();
    await rig.line.accept(undefined, { version: "1.4" });
    await joining;
    rig.line.hangUp(1006);
    await rig.wait(250);
    await rig.line.open();
    expect(rig.lines.map((line) => line.hello)).toEqual([
      { protocol: wire.VERSION },
      { protocol: wire.VERSION, type: "test", schema: "f", version: "1.4", resume: "first", tick: 600, nextCall: 1 },
    ]);
  });

  it("keeps entities and controls, and repeats only the calls that have no answer", async () => {
    const rig = new Rig();
    const state = (epoch: number) => records().base().owned(THING).reset(THING, epoch);
    const room = await rig.joined(state(1));
    const log = statuses(room);
    const control = room.entities.get(THING)?.control;
    room.me.set("name", "unheard");
    room.me.send("jump");
    const [answered, repeated] = [room.me.call("jump"), room.me.call("jump")];
    rig.line.sync();
    rig.line.hangUp(1006);
    await expect(room.me.call("jump")).rejects.toMatchObject({ code: "lost" });

    await rig.wait(250);
    await rig.line.accept(state(2).byte(wire.TAG_REPLY).uint(1).uint(0), { resume: "second", resumed: true }, 700);
    rig.lines[0].hangUp(4014);
    expect([rig.line.hello?.resume, room.resumed, room.me.get("name")]).toEqual(["first", true, "Ann"]);
    expect(log).toEqual(["reconnecting: lost", "connected"]);
    expect(room.entities.get(THING)?.control).toBe(control);
    expect(rig.line.hello).toMatchObject({ tick: 602, nextCall: 3 });
    expect(rig.line.ops("call", "write")).toMatchObject([{ op: "call", id: 2 }]);
    await answered;

    room.me.set("name", "refused");
    rig.line.sync(records().byte(wire.TAG_WRITTEN).uint(1));
    expect(room.entities.get(ME)?.get("name")).toBe("Ann");
    rig.line.hangUp(1001);
    await rig.wait(250);
    await rig.line.open();
    expect(rig.line.hello?.resume).toBe("second");
    rig.line.hangUp(4015);
    await expect(repeated).rejects.toMatchObject({ code: "expired" });
  });

  it("takes the last sync of a seat that ended while it was away, and is never connected", async () => {
    const rig = new Rig();
    const room = await rig.joined();
    const log = statuses(room);
    room.onEvent("said", (text) => log.push(text as string));
    rig.line.hangUp(1006);
    await rig.wait(250);
    await rig.line.accept(records().base().say(ME, "you won"), { resume: "", resumed: true, final: true }, 700);
    rig.line.hangUp(4010);
    expect(log).toEqual(["reconnecting: lost", "you won", "closed: room-closed"]);
  });

  it("tries again if the link breaks before the close that follows a final welcome", async () => {
    const rig = new Rig();
    const room = await rig.joined();
    for (let tries = 0; tries < 2; tries++) {
      rig.line.hangUp(1006);
      expect(room.status).toBe("reconnecting");
      await rig.wait(500);
      await rig.line.open();
      expect(rig.line.hello?.resume).toBe("first");
      rig.line.json(wire.WELCOME, { ...welcome, resume: undefined, resumed: true, final: true });
    }
    rig.line.full(700, records().base().change(ME, { score: 3 }));
    rig.line.hangUp(4010);
    expect([room.error?.code, room.me.get("score")]).toEqual(["room-closed", 3]);
  });

  it("tries the same token again until a server gives its verdict", async () => {
    const rig = new Rig();
    const room = await rig.joined();
    for (const code of [1006, 1006, 4013, 4017]) {
      const dialled = rig.lines.length;
      rig.line.hangUp(code);
      expect(room.status).toBe("reconnecting");
      while (rig.lines.length === dialled) await rig.wait(25);
      await rig.line.open();
      expect(rig.line.hello?.resume).toBe("first");
    }
    rig.line.hangUp(4015);
    expect([room.status, room.error?.code]).toEqual(["closed", "expired"]);
  });

  it("drops a silent link without giving up the seat", async () => {
    const rig = new Rig();
    const room = await rig.joined();
    await rig.wait(4900);
    expect(room.status).toBe("connected");
    await rig.wait(400);
    expect([room.status, rig.lines[0].closedWith]).toEqual(["reconnecting", "no code"]);
  });

  it("waits as much longer for one sync as the server says", async () => {
    const rig = new Rig();
    const room = await rig.joined();
    rig.line.json(wire.WAIT, { ms: 60_000 });
    rig.line.json(wire.NOTICE, { kind: "overload", message: "" });
    await rig.wait(64_900);
    expect(room.status).toBe("connected");
    await rig.wait(400);
    expect(room.status).toBe("reconnecting");
  });

  it("does not take a frozen page for a silent server", async () => {
    const rig = new Rig();
    const room = await rig.joined();
    rig.now += 60_000;
    await rig.wait(250);
    expect(room.status).toBe("connected");
  });

  it("backs off, and stops when the seat is no longer kept", async () => {
    const rig = new Rig();
    const room = await rig.joined();
    const log = statuses(room);
    const waits = [];
    for (rig.line.hangUp(1006); room.status !== "closed"; rig.line.hangUp(1006)) {
      const [dialled, start] = [rig.lines.length, rig.now];
      while (rig.lines.length === dialled) await rig.wait(25);
      waits.push(rig.now - start);
    }
    waits.forEach((wait, i) => {
      const ceiling = Math.min(4000, 250 * 2 ** i);
      expect(wait).toBeGreaterThanOrEqual(ceiling / 2 - 1);
      expect(wait).toBeLessThanOrEqual(ceiling);
    });
    expect(waits.reduce((a, b) => a + b)).toBeGreaterThan(welcome.resumeMs);
    expect(log).toEqual(["reconnecting: lost", "closed: lost"]);
  });

  it("has the whole grace again when a resume is welcomed and lost before its state is in", async () => {
    const rig = new Rig();
    const room = await rig.joined();
    rig.line.hangUp(1006);
    await rig.wait(250);
    await rig.line.open();
    rig.line.json(wire.WELCOME, { ...welcome, resume: "second" });
    rig.line.json(wire.WAIT, { ms: 2 * welcome.resumeMs });
    await rig.wait(welcome.resumeMs + 1000);
    rig.line.hangUp(1006);
    await rig.wait(500);
    expect(room.status).toBe("reconnecting");
    await rig.line.accept();
    expect([rig.line.hello?.resume, room.status]).toEqual(["second", "connected"]);
  });
});
