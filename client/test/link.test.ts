// Links that are slow or backed up, and pages whose timers are held back.
import { describe, expect, it, vi } from "vitest";
import * as wire from "../src/protocol.ts";
import { Writer } from "../src/writer.ts";
import { Rig, records, THING, welcome } from "./rig.ts";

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

it("adds nothing to a socket that stays backed up, and says where it has got to once that clears", async () => {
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
  play(20);
  rig.line.read();
  play(60);
  expect([room.me.send("jump"), room.me.set("name", "Bo"), room.me.get("name")]).toEqual([false, false, "Ann"]);
  await expect(room.me.call("jump")).rejects.toMatchObject({ code: "busy" });
  expect(rig.line.updates).toEqual([]);

  rig.line.bufferedAmount = 0;
  expect(room.me.send("jump")).toBe(true);
  play(1);
  expect(rig.line.ops("call", "move")).toMatchObject([{ op: "call" }, { x: position.x - 1 }, {}]);
});
