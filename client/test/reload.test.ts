import { describe, expect, it, vi } from "vitest";
import type { JoinOptions, Room, UmpireError } from "../src/index.ts";
import * as wire from "../src/protocol.ts";
import { Rig, URL, welcome } from "./rig.ts";

/** A browser's tab, in which one page after another loads. */
class Tab {
  reloads = 0;
  readonly storage = new Map<string, string>();
  rig = new Rig();
  #join: typeof import("../src/index.ts").join | undefined;

  constructor(storage: "works" | "is blocked" | "does not last" = "works") {
    const blocked = () => {
      throw new DOMException("denied", "SecurityError");
    };
    vi.stubGlobal("document", {});
    vi.stubGlobal("location", { href: "http://localhost/", reload: () => this.reloads++ });
    vi.stubGlobal("sessionStorage", {
      getItem: storage === "is blocked" ? blocked : (key: string) => this.storage.get(key) ?? null,
      setItem: (key: string, value: string) => storage === "works" && this.storage.set(key, value),
      removeItem: (key: string) => this.storage.delete(key),
    });
  }

  async load(type: NavigationTimingType): Promise<void> {
    vi.resetModules();
    this.#join = (await import("../src/index.ts")).join;
    vi.stubGlobal("performance", { getEntriesByType: () => [{ type }], now: () => this.rig.now });
  }

  join(options: JoinOptions): Promise<Room> {
    return this.#join?.(URL, { reload: true, socket: this.rig.socket, ...options }) as Promise<Room>;
  }

  /** Joins, is told "incompatible", and returns the error. */
  async refused(options: JoinOptions = { schema: "f", version: "1" }): Promise<UmpireError> {
    const joining = this.join(options);
    this.rig.line.hangUp(4001, "run umpire gen");
    return joining.catch((error) => error);
  }

  async play(version: string): Promise<Room> {
    const joining = this.join({ type: welcome.type, schema: "f", version });
    await this.rig.line.accept(undefined, { version });
    return joining;
  }

  /** Restarts the server with another version, under a page that is playing. */
  async deploy(): Promise<void> {
    this.rig.line.hangUp(1006);
    await this.rig.wait(250);
    await this.rig.line.open();
    this.rig.line.hangUp(4001);
  }
}

describe("a page that is incompatible", () => {
  it.each(["works", "is blocked", "does not last"] as const)("reloads once where storage %s", async (storage) => {
    const tab = new Tab(storage);
    await tab.load("navigate");
    expect(await tab.refused()).toMatchObject({ code: "incompatible", message: expect.stringContaining("Reloading") });
    for (const version of ["1", "2", "1"]) {
      await tab.load("reload");
      expect(await tab.refused({ schema: "f", version })).toMatchObject({
        code: "incompatible",
        message: expect.stringContaining("reloading did not help"),
        cause: { message: "run umpire gen" },
      });
    }
    expect(tab.reloads).toBe(1);
  });

  it("reloads once if each load goes by way of a sign-in page", async () => {
    const tab = new Tab();
    for (let i = 0; i < 3; i++) {
      await tab.load("navigate");
      await tab.refused();
    }
    expect(tab.reloads).toBe(1);
  });

  it("forgets its seat and reloads at each deploy, and at a rollback", async () => {
    const tab = new Tab();
    for (const [deploys, version] of ["1", "2", "1", "2"].entries()) {
      await tab.load(deploys ? "reload" : "navigate");
      const room = await tab.play(version);
      await tab.deploy();
      expect([room.status, room.error?.code, tab.reloads]).toEqual(["closed", "incompatible", deploys + 1]);
      expect([...tab.storage.values()].join()).not.toContain(welcome.resume);
    }
  });

  it.each(["works", "is blocked"] as const)(
    "that is let in and refused by turns waits: storage %s",
    async (storage) => {
      const tab = new Tab(storage);
      for (const type of ["navigate", "reload"] as const) {
        await tab.load(type);
        await tab.play("1");
        await tab.deploy();
      }
      expect(tab.reloads).toBe(1);
      await tab.load("reload");
      await tab.play("1");
      tab.rig.now += 30_000;
      await tab.deploy();
      expect(tab.reloads).toBe(2);
    },
  );

  it("reloads if the player refreshed it long before the deploy", async () => {
    const tab = new Tab();
    await tab.load("reload");
    await tab.rig.wait(60_000);
    expect((await tab.refused()).message).toContain("Reloading");
    expect(tab.reloads).toBe(1);
  });

  it("reloads between two matches", async () => {
    const tab = new Tab();
    await tab.load("reload");
    (await tab.play("1")).leave();
    await tab.refused({ type: welcome.type, schema: "f", version: "1" });
    expect(tab.reloads).toBe(1);
  });

  it("does not reload unasked, or for a game's code of that name", async () => {
    const tab = new Tab();
    await tab.load("navigate");
    expect(await tab.refused({ reload: false })).toMatchObject({ code: "incompatible", message: "run umpire gen" });
    const joining = tab.join({});
    tab.rig.line.json(wire.FAREWELL, { code: "incompatible", message: "wrong class" });
    tab.rig.line.hangUp(4016);
    await expect(joining).rejects.toThrow("wrong class");
    expect(tab.reloads).toBe(0);
  });
});

describe("a page whose server stops", () => {
  const WAITING = "The server is restarting. This page will reload";

  /** Stands for readyz, whose status is 0 while nothing listens. */
  function readyz(tab: Tab, status: number) {
    const server = { status, asked: [] as number[] };
    vi.stubGlobal("fetch", async (url: unknown) => {
      expect(String(url)).toBe("http://localhost/umpire/readyz");
      server.asked.push(tab.rig.now);
      if (!server.status) throw new TypeError("Failed to fetch");
      return { ok: server.status === 200 };
    });
    return server;
  }

  async function turnedAway(tab: Tab): Promise<UmpireError> {
    const joining = tab.join({});
    tab.rig.line.hangUp(4012, "the server is stopping");
    return joining.catch((error) => error);
  }

  it.each(["works", "is blocked"] as const)("reloads when it is back, each time: storage %s", async (storage) => {
    const tab = new Tab(storage);
    for (let restarts = 0; restarts < 7; restarts++) {
      await tab.load(restarts ? "reload" : "navigate");
      const room = await tab.play("1");
      const server = readyz(tab, 503);
      tab.rig.line.hangUp(4012);
      expect(room.error).toMatchObject({ code: "shutdown", message: expect.stringContaining(WAITING) });
      for (const status of [503, 0, 502, 200]) {
        expect(tab.reloads).toBe(restarts);
        server.status = status;
        await tab.rig.wait(16_000);
      }
      expect(tab.reloads).toBe(restarts + 1);
    }
  });

  it("asks at random times, and gives up", async () => {
    const tab = new Tab();
    await tab.load("navigate");
    const { asked } = readyz(tab, 0);
    await turnedAway(tab);
    await tab.rig.wait(15 * 60_000);
    const waits = asked.slice(3).map((at, i) => at - asked[i + 2]);
    expect([asked.length, tab.reloads]).toEqual([100, 0]);
    expect(waits.filter((wait) => wait < 3950 || wait > 8050)).toEqual([]);
    expect(new Set(waits).size).toBeGreaterThan(10);
  });

  it.each([
    ["works", 5],
    ["is blocked", 1],
    ["does not last", 1],
  ] as const)("does not loop if a ready server turns it away: storage %s", async (storage, reloads) => {
    const tab = new Tab(storage);
    readyz(tab, 200);
    let error: UmpireError | undefined;
    for (let loads = 0; loads < 8; loads++) {
      await tab.load(loads ? "reload" : "navigate");
      error = await turnedAway(tab);
      await tab.rig.wait(1000);
    }
    expect([tab.reloads, error?.message]).toEqual([reloads, "The server is restarting. Try again in a few minutes."]);
  });

  it.each([
    ["drain", 1],
    ["overload", 0],
  ])("takes a room that closes after a notice of %s for %i restarts", async (kind, reloads) => {
    const tab = new Tab();
    await tab.load("navigate");
    readyz(tab, 200);
    const room = await tab.play("1");
    tab.rig.line.json(wire.NOTICE, { kind, message: "" });
    tab.rig.line.hangUp(4010);
    await tab.rig.wait(1000);
    expect([room.error?.code, tab.reloads]).toEqual(["room-closed", reloads]);
  });

  it("is left alone once the game has joined another room", async () => {
    const tab = new Tab();
    await tab.load("navigate");
    readyz(tab, 200);
    await turnedAway(tab);
    await tab.play("1");
    await tab.rig.wait(2000);
    expect(tab.reloads).toBe(0);
  });
});

it("names in a resume the build that it was welcomed with", async () => {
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
