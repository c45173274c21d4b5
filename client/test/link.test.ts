// Links that are slow or backed up, and pages whose timers are held back.
import { describe, expect, it, vi } from "vitest";
import * as wire from "../src/protocol.ts";
import { Writer } from "../src/writer.ts";
import type { Op } from "./ops.ts";
import { Rig, records, SYNC_MS, THING, welcome } from "./rig.ts";

/** A full sync that gives the player a long name, as parts of 100 bytes and the message that ends them. */
function inParts(tick: number, name: string): Uint8Array[] {
  const body = new Writer().uint(tick).raw(records().base().add(THING, THING).enter(THING, { name }).take()).take();
  const messages = [];
  for (let at = 0; at < body.length; at += 100) {
    messages.push(Uint8Array.of(at + 100 < body.length ? wire.PART : wire.FULL_SYNC, ...body.subarray(at, at + 100)));
  }
  return messages;
}

describe("a sync in parts", () => {
  const name = "x".repeat(1000);

  it("gets through however long it takes, on a join and on a resume, and the server hears of each", async () => {
    const rig = new Rig();
    const joining = rig.join();
    for (const tick of [600, 9000]) {
      await rig.line.open();
      rig.line.json(wire.WELCOME, welcome);
      const messages = inParts(tick, name + tick);
      for (const message of messages.slice(0, -1)) {
        rig.line.deliver(message);
        await rig.wait(14_000);
      }
      expect(rig.line.updates).toEqual(messages.slice(1).map(() => Uint8Array.of(wire.OP_PING, 0)));
      rig.line.deliver(messages[messages.length - 1]);
      const room = await joining;
      expect([room.status, room.entities.get(THING)?.get("name")]).toEqual(["connected", name + tick]);
      rig.line.hangUp(1006);
      await rig.wait(250);
    }
  });

  it("is given up when its parts stop, and leaves nothing for the next connection", async () => {
    const rig = new Rig();
    const room = await rig.joined();
    for (const part of inParts(700, name).slice(0, 5)) rig.line.deliver(part);
    expect(rig.line.updates).toHaveLength(1);
    await rig.wait(15_300);
    await rig.line.accept(undefined, { resumed: true }, 1600);
    expect([rig.lines.length, room.status]).toEqual([2, "connected"]);
  });
});

describe("a stall", () => {
  async function watched(changes: Partial<wire.Welcome> = {}) {
    const rig = new Rig();
    const joining = rig.join();
    await rig.line.accept(undefined, changes);
    const room = await joining;
    const log: [stalled: boolean, afterMs: number][] = [];
    const start = rig.now;
    room.onStall((stalled) => log.push([stalled, rig.now - start]));
    return { rig, room, log };
  }

  it("is known within a second, leaves the status alone, and ends when the server speaks", async () => {
    const { rig, room, log } = await watched();
    await rig.wait(4000);
    expect([room.stalled, room.status, room.me.send("jump")]).toEqual([true, "connected", true]);
    rig.line.sync();
    expect(log).toEqual([
      [true, 750],
      [false, 4000],
    ]);
  });

  it("lasts through a resume", async () => {
    const { rig, room, log } = await watched();
    await rig.wait(5250);
    expect([room.stalled, room.status]).toEqual([true, "reconnecting"]);
    await rig.line.accept(undefined, { resumed: true }, 900);
    expect(log.map(([stalled]) => stalled)).toEqual([true, false]);
  });

  it("is also any time in which the room is not connected", async () => {
    const { rig, room, log } = await watched();
    rig.line.hangUp(1001);
    await rig.wait(250);
    await rig.line.accept(undefined, { resumed: true }, 700);
    rig.line.hangUp(4010);
    expect([log.map(([stalled]) => stalled), room.stalled]).toEqual([[true, false, true], true]);
  });

  it("is not told to a game that has left", async () => {
    const { room, log } = await watched();
    room.leave();
    expect([log, room.stalled]).toEqual([[], true]);
  });

  it("is not a slow room's time between syncs", async () => {
    const { rig, log } = await watched({ tickRate: 1, framesPerSync: 2 });
    await rig.wait(2400);
    rig.line.sync();
    await rig.wait(3000);
    expect(log).toEqual([[true, 2400 + 2750]]);
  });

  it("is not a wait that the server announced, nor a large sync", async () => {
    const { rig, log } = await watched();
    rig.line.json(wire.WAIT, { ms: 3000 });
    for (const message of inParts(700, "x".repeat(300))) {
      await rig.wait(3400);
      rig.line.deliver(message);
    }
    expect(log).toEqual([]);
  });

  it("is not a page that was busy, whose timer runs before its messages", async () => {
    const { rig, log } = await watched();
    rig.now += 3000;
    await vi.advanceTimersToNextTimerAsync();
    rig.line.sync();
    expect(log).toEqual([]);
  });
});

describe("in a hidden tab", () => {
  /** As Chrome does after five minutes, holds back intervals and each timer from the fifth of a chain. */
  function throttle(): void {
    const setTimer = setTimeout;
    let chain = 0;
    vi.stubGlobal("document", { hidden: true });
    vi.stubGlobal("setInterval", () => 0);
    vi.stubGlobal("setTimeout", (run: () => void, ms: number) => {
      const place = chain + 1;
      const chained = () => {
        chain = place;
        run();
        chain = 0;
      };
      return setTimer(chained, place < 5 ? ms : 60_000);
    });
  }

  it("a silent link is noticed in 5 s, and tries that get no answer follow each other", async () => {
    throttle();
    const rig = new Rig();
    const joining = rig.join();
    await rig.line.accept(undefined, { resumeMs: 120_000 });
    const room = await joining;
    await rig.wait(5000);
    expect(room.status).toBe("reconnecting");
    await rig.wait(250);
    for (let tries = 2; tries < 8; tries++) {
      const { line } = rig;
      expect(rig.lines).toHaveLength(tries);
      while (!line.closedWith && rig.now < 60_000) await rig.wait(50);
      line.hangUp(1006); // as a socket that is closed while it connects does
    }
    await rig.line.accept(undefined, { resumed: true }, 4000);
    expect(room.status).toBe("connected");
  });

  it("the last sync before the server pauses is acknowledged", async () => {
    throttle();
    const rig = new Rig();
    await rig.joined();
    await rig.wait(100);
    rig.line.sync();
    await rig.wait(250);
    expect(rig.line.ops("ack")).toMatchObject([{ tick: 602 }]);
  });

  it("a page that is thawed gives its waiting messages time", async () => {
    const page = new EventTarget();
    vi.stubGlobal("addEventListener", page.addEventListener.bind(page));
    throttle();
    const rig = new Rig();
    const room = await rig.joined();
    await rig.wait(4950);
    page.dispatchEvent(new Event("resume"));
    await rig.wait(1000);
    expect(room.status).toBe("connected");
  });
});

it("resumes without asking for a token", async () => {
  const rig = new Rig();
  const token = vi.fn<() => Promise<string>>(() => new Promise(() => {})).mockResolvedValueOnce("secret");
  const room = await rig.joined(undefined, { token });
  rig.line.hangUp(1006);
  await rig.wait(250);
  await rig.line.accept(undefined, { resumed: true }, 700);
  expect([rig.line.hello?.resume, rig.line.hello?.token, room.status]).toEqual(["first", undefined, "connected"]);
  expect(token).toHaveBeenCalledTimes(1);
});

describe("a token function", () => {
  const slow = () => new Promise<string>((resolve) => setTimeout(resolve, 60_000, "secret"));

  it("may take any time, since no socket opens before it returns", async () => {
    const rig = new Rig();
    const joining = rig.join({ token: slow });
    await rig.wait(59_950);
    expect(rig.lines).toEqual([]);
    await rig.wait(50);
    await rig.line.accept();
    expect([(await joining).status, rig.line.hello?.token]).toEqual(["connected", "secret"]);
  });

  it("opens no socket if it fails, or if the join is cancelled meanwhile", async () => {
    const rig = new Rig();
    await expect(rig.join({ token: () => Promise.reject("no") })).rejects.toMatchObject({ code: "unauthorized" });
    const cancel = new AbortController();
    const joining = rig.join({ token: slow, signal: cancel.signal });
    cancel.abort();
    await expect(joining).rejects.toMatchObject({ code: "left" });
    await rig.wait(60_000);
    expect(rig.lines).toEqual([]);
  });
});

describe("a page that sends 50 kB a second, all of which its socket takes", () => {
  /** Uploads for 30 s to a server that pauses as the real one does. The link's delay is in ms, and its rate in bytes a ms. */
  async function upload(delay: number, rate: number) {
    const rig = new Rig();
    const room = await rig.joined();
    const link: { at: number; ops: Op[] }[] = [];
    const result = { sent: 0, refused: 0, longestQueue: 0 };
    let [free, tick, sent, acked, pong, paused] = [0, 600, 600, 600, 1, false]; // The first ping went with joining.
    let fullAt = 600;
    for (let frame = 0; frame < 900; frame++, tick += 2) {
      if (room.me.set("name", "x".repeat(833)) && room.me.set("name", "y".repeat(833))) result.sent += 1666;
      else result.refused++;
      await rig.wait(SYNC_MS);
      const sizes = rig.line.updates.map(({ length }) => length);
      for (const [i, ops] of rig.line.read().entries()) {
        free = Math.max(free, rig.now) + sizes[i] / rate;
        link.push({ at: free + 2 * delay, ops });
      }
      result.longestQueue = Math.max(result.longestQueue, free - rig.now);
      while (link[0]?.at <= rig.now) {
        for (const op of link.shift()?.ops ?? []) {
          if (op.op === "ack") acked = op.tick as number;
          if (op.op === "ping") pong = op.id as number;
        }
        if (paused) rig.line.json(wire.WAIT, { ms: 10_000 });
      }
      const full = paused;
      paused = paused ? acked < sent : tick - Math.max(acked, fullAt) > 90;
      if (paused) continue;
      const body = full ? records().base() : records();
      if (pong) body.byte(wire.TAG_PONG).uint(pong);
      [sent, pong] = [tick + 2, 0];
      if (full) {
        fullAt = sent;
        rig.line.full(sent, body);
      } else rig.line.sync(body);
    }
    expect([room.status, rig.lines.length]).toEqual(["connected", 1]);
    return result;
  }

  it.each([20, 300])("is never refused by a link that carries it, %d ms each way", async (delay) => {
    expect((await upload(delay, 100)).refused).toBe(0);
  });

  it("is held to a link of 10 kB a second, with a queue that does not grow", async () => {
    const { sent, longestQueue } = await upload(20, 10);
    expect(sent).toBeGreaterThan(270_000);
    expect(longestQueue).toBeLessThan(8000);
  });
});

it("adds only acks to a socket that stays backed up, and says where it has got to once that clears", async () => {
  const rig = new Rig();
  const room = await rig.joined(records().base().owned(THING).reset(THING, 1));
  const { position } = room.entities.get(THING)?.control ?? expect.unreachable();
  room.onStep(() => position.x++);
  const play = (syncs: number) => {
    for (let i = 0; i < syncs; i++) {
      rig.line.sync();
      rig.frames(room, 2);
    }
  };

  rig.line.bufferedAmount = 100_000;
  play(10);
  expect(room.me.send("jump"), "a burst is no reason to refuse").toBe(true);
  play(30);
  rig.line.read();
  play(60);
  expect([room.me.send("jump"), room.me.set("name", "Bo"), room.me.get("name")]).toEqual([false, false, "Ann"]);
  await expect(room.me.call("jump")).rejects.toMatchObject({ code: "busy" });
  expect(rig.line.ops("call", "write", "move")).toEqual([]);

  rig.line.bufferedAmount = 0;
  expect(room.me.send("jump")).toBe(true);
  play(1);
  expect(rig.line.ops("call", "move")).toMatchObject([{ op: "call" }, { x: position.x - 1 }, {}]);
});

it("sends nothing on a socket that is closing, which a browser would log as an error", async () => {
  const rig = new Rig();
  const room = await rig.joined(records().base());
  rig.line.read();
  const sent = rig.line.updates.length;
  rig.line.readyState = 2;
  room.me.send("jump");
  rig.line.sync();
  rig.frames(room, 2);
  expect(rig.line.updates).toHaveLength(sent);
});
