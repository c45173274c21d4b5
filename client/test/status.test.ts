// What the status overlay says and does. internal/e2e/status.test.ts has its elements in a browser.
import { readFileSync } from "node:fs";
import { describe, expect, it, vi } from "vitest";
import { UmpireError } from "../src/index.ts";
import * as wire from "../src/protocol.ts";
import { english, explain } from "../src/status/words.ts";
import { labels, screen, Tab } from "./tab.ts";

describe("explain", () => {
  const fromGame = (code: string, message: string) => new UmpireError(code, message, { forPlayer: true });

  it.each<[unknown, string]>([
    [new UmpireError("cooldown", "say: called 149ms too soon"), "Not so fast. Try again in a moment."],
    [new UmpireError("lost", "the connection closed with code 1006 (lost)"), "The connection was lost."],
    [new UmpireError("a-later-code", "text for developers"), "Something went wrong."],
    [new UmpireError("constructor", "text for developers"), "Something went wrong."],
    [new TypeError("x is undefined"), "Something went wrong."],
    [undefined, "Something went wrong."],
    [fromGame("poor", "Not enough gold"), "Not enough gold"],
    [fromGame("full", "Your bag is full"), "Your bag is full"],
    [fromGame("kicked", "speed"), "You were removed from the room. speed"],
    [fromGame("banned", "You are banned for a day."), "You are banned for a day."],
    [new UmpireError("retry", "text for developers"), "Something went wrong."],
    [fromGame("kicked", ""), "You were removed from the room."],
  ])("puts %s in a player's words", (error, words) => expect(explain(error)).toBe(words));

  it("translates our codes and the game's", () => {
    const words = { errors: { full: "Der Raum ist voll.", poor: "Zu wenig Gold" }, failed: "Ein Fehler" };
    const errors = [new UmpireError("full", ""), fromGame("poor", "no gold"), fromGame("full", "bag"), new Error()];
    expect(errors.map((error) => explain(error, words))).toEqual([
      words.errors.full,
      words.errors.poor,
      "bag",
      words.failed,
    ]);
  });

  it("does not take a button's word for a code of the game's", () => {
    expect(explain(fromGame("back", "Stand further back"), { back: "Zurück" })).toBe("Stand further back");
  });

  it("has words for each close code that is not a bug", () => {
    const docs = readFileSync(new URL("../../docs/protocol.md", import.meta.url), "utf8");
    const cells = [...docs.split("## Close codes")[1].matchAll(/^\| \d[^|]*\|([^|]*)/gm)];
    const codes = cells.flatMap(([, cell]) => cell.match(/[a-z-]+/g) ?? []);
    expect(codes.filter((code) => !(code in english.errors || code === "incompatible"))).toEqual([
      "protocol",
      "redirected",
    ]);
  });
});

describe("while a page plays", () => {
  it("warns of the worst that is wrong, and of a drain for a while", async () => {
    const tab = await new Tab().load();
    const { rig } = tab;
    const joining = tab.join();
    const seen = [screen.text];
    const after = async (ms: number) => {
      await rig.wait(ms);
      seen.push(screen.text);
    };
    await rig.line.accept();
    await joining;
    await after(500);
    await after(500);
    rig.line.json(wire.NOTICE, { kind: "drain", message: "text for developers" });
    await after(1);
    await after(5500);
    await rig.line.accept();
    await after(1);
    rig.line.json(wire.WAIT, { ms: 10_000 });
    await after(5000);
    const { joining: first, stalled, drain, reconnecting } = english;
    expect(seen).toEqual([first, "", stalled, drain, reconnecting, drain, ""]);
  });

  it("leaves the game the notices that came with joining", async () => {
    const tab = await new Tab().load();
    const joining = tab.join();
    tab.rig.line.json(wire.NOTICE, { kind: "drain", message: "" });
    await tab.rig.line.accept();
    const kinds: string[] = [];
    (await joining).onNotice(({ kind }) => kinds.push(kind));
    expect([screen.text, kinds]).toEqual([english.drain, ["drain"]]);
  });

  it("goes when the game leaves", async () => {
    const tab = await new Tab().load();
    const room = await tab.play();
    await tab.rig.wait(1000);
    room.leave();
    expect([screen.text, vi.getTimerCount()]).toEqual(["", 0]);
  });
});

describe("when a room ends", () => {
  const { back, another } = english;

  it.each([
    [4006, "kicked", [back, another]],
    [4007, "banned", []],
    [4008, "limit", [back, another]],
    [4010, "room-closed", [another]],
    [4011, "room-failed", [another]],
    [4014, "replaced", [back, another]],
    [4015, "expired", [back, another]],
    [4999, "failed", [back, another]],
  ] as const)("with %d, it says %s and offers the ways on", async (code, word, buttons) => {
    const tab = await new Tab().load();
    await tab.play();
    await tab.end(code);
    expect([screen.text, labels()]).toEqual([{ ...english.errors, failed: english.failed }[word], buttons]);
  });

  it("offers no way back to a room whose server has gone", async () => {
    const tab = await new Tab().load();
    await tab.play();
    await tab.end(4015, { code: "expired", message: "the server that ran your room has gone", forPlayer: true });
    expect([screen.text, labels()]).toEqual([english.restarted, [another]]);
  });

  it("adds the game's reason, in the page's own words", async () => {
    const tab = await new Tab().load();
    await tab.play({}, { words: { errors: { kicked: "Rausgeworfen" }, back: "Zurück" } });
    await tab.end(4006, { message: "speed", forPlayer: true });
    expect([screen.text, labels()[0]]).toEqual(["Rausgeworfen\nspeed", "Zurück"]);
  });

  it.each([
    [back, "CODE"],
    [another, undefined],
  ])("%s reloads once the server answers, and leads the next join only", async (label, invite) => {
    const tab = await new Tab("is blocked").load();
    await tab.play({ room: "r1" });
    await tab.endResume(4015);
    tab.ready = 0;
    await tab.press(label);
    expect([screen.text, tab.reloads]).toEqual([english.errors.unreachable, 0]);
    tab.ready = 200;
    await tab.press(label);
    expect(tab.reloads).toBe(1);
    for (const asked of [{ invite }, { room: "r1" }]) {
      await (await tab.load("reload")).play({ room: "r1" });
      expect({ room: tab.rig.line.hello?.room, invite: tab.rig.line.hello?.invite }).toEqual(asked);
    }
  });

  it("starts again in the page's own way", async () => {
    const tab = await new Tab().load();
    await tab.play({}, { again: () => tab.join() });
    await tab.endResume(4015);
    await tab.press(back);
    await tab.rig.line.open();
    expect([tab.reloads, screen.text, tab.rig.line.hello?.invite]).toEqual([0, english.joining, "CODE"]);
  });

  it("goes back unasked if the Back button brought the page to a seat that has gone", async () => {
    const tab = await new Tab().load();
    await tab.play();
    tab.page.dispatchEvent(new Event("pagehide"));
    tab.page.dispatchEvent(Object.assign(new Event("pageshow"), { persisted: true }));
    await tab.end(4015);
    expect(tab.reloads).toBe(1);
    await (await tab.load("reload")).play();
    expect(tab.rig.line.hello?.invite).toBe("CODE");
  });
});

describe("when a join fails", () => {
  it("tries again in place, for that room or for another", async () => {
    const tab = await new Tab().load();
    const joining = tab.join({ invite: "CODE", filter: { map: "a" } });
    await tab.end(4004);
    expect([screen.text, labels()]).toEqual([
      english.errors.full,
      [english.retry, english.another, english.anotherPrivate],
    ]);
    await tab.press(english.retry);
    await tab.end(4003);
    await tab.press(english.another);
    await tab.rig.line.accept();
    expect(tab.rig.lines.map(({ hello }) => hello?.invite)).toEqual(["CODE", "CODE", undefined]);
    expect([(await joining).status, tab.rig.line.hello?.filter, tab.reloads]).toEqual(["connected", { map: "a" }, 0]);
  });

  it("offers a banned player no other room", async () => {
    const tab = await new Tab().load();
    void tab.join({ invite: "CODE" });
    await tab.end(4007, { message: "The ban ends in 3 days.", forPlayer: true });
    expect([screen.text, labels()]).toEqual(["You are banned.\nThe ban ends in 3 days.", [english.retry]]);
  });

  it("shows the game's refusal, even under one of our codes", async () => {
    const tab = await new Tab().load();
    void tab.join();
    await tab.end(4016, { code: "incompatible", message: "Wrong class", forPlayer: true });
    expect([screen.text, labels(), tab.reloads]).toEqual(["Wrong class", [english.retry], 0]);
  });

  it("rejects for a bug of the page's", async () => {
    const tab = await new Tab().load();
    await expect(tab.join({ filter: { level: 3 as never } })).rejects.toMatchObject({ code: "invalid" });
    expect(screen.text).toBe(english.failed);
  });

  it.each([undefined, 4004, 4012])("rejects and goes when it is cancelled, after %s", async (code) => {
    const tab = await new Tab().load();
    const cancel = new AbortController();
    const joining = tab.join({ signal: cancel.signal });
    if (code) await tab.end(code);
    cancel.abort();
    await expect(joining).rejects.toBeInstanceOf(UmpireError);
    expect([screen.text, vi.getTimerCount()]).toEqual(["", 0]);
  });
});

describe("a page that is incompatible", () => {
  async function refused(tab: Tab, type: NavigationTimingType): Promise<string> {
    void (await tab.load(type)).join();
    await tab.end(4001);
    return screen.text;
  }

  it.each(["works", "is blocked", "does not last"] as const)("reloads once where storage %s", async (storage) => {
    const tab = new Tab(storage);
    expect(await refused(tab, "navigate")).toBe(english.updating);
    for (let i = 0; i < 3; i++) expect(await refused(tab, "reload")).toBe(english.incompatible);
    expect([tab.reloads, labels()]).toEqual([1, [english.reload]]);
  });

  it("reloads once if each load goes by way of a sign-in page", async () => {
    const tab = new Tab();
    for (let i = 0; i < 3; i++) await refused(tab, "navigate");
    expect(tab.reloads).toBe(1);
  });

  it.each([
    ["works", 3],
    ["is blocked", 1],
    ["does not last", 1],
  ] as const)("that is let in and refused by turns stops, until it has played: storage %s", async (storage, most) => {
    const tab = new Tab(storage);
    for (let loads = 0; loads < 5; loads++) {
      await (await tab.load(loads ? "reload" : "navigate")).play();
      await tab.endResume(4001);
    }
    expect(tab.reloads).toBe(most);
    await (await tab.load("reload")).play();
    tab.rig.now += 30_000;
    await tab.endResume(4001);
    expect(tab.reloads).toBe(most + 1);
    // The seat stays in the tab, for the page that the reload brings.
    expect([...tab.storage.values()].join().includes("token")).toBe(storage === "works");
  });

  it("reloads if the player refreshed it long before the deploy", async () => {
    const tab = new Tab();
    tab.rig.now += 60_000;
    expect(await refused(tab, "reload")).toBe(english.updating);
  });

  it("reloads between two matches", async () => {
    const tab = await new Tab().load("reload");
    (await tab.play()).leave();
    void tab.join();
    await tab.end(4001);
    expect(tab.reloads).toBe(1);
  });
});

describe("a page whose server stops", () => {
  it("reloads when it is back, each time", async () => {
    const tab = new Tab();
    for (let restarts = 0; restarts < 7; restarts++) {
      await (await tab.load(restarts ? "reload" : "navigate")).play();
      await tab.end(4012);
      expect(screen.text).toBe(english.restarting);
      for (const status of [503, 0, 502, 200]) {
        expect(tab.reloads).toBe(restarts);
        tab.ready = status;
        await tab.rig.wait(16_000);
      }
      expect(tab.reloads).toBe(restarts + 1);
    }
  });

  it("asks at random times, and then leaves it to the player", async () => {
    const tab = await new Tab().load();
    const { asked } = tab;
    await tab.play();
    tab.ready = 0;
    await tab.end(4012);
    await tab.rig.wait(15 * 60_000);
    const waits = asked.slice(3).map((at, i) => at - asked[i + 2]);
    expect([asked.length, tab.reloads, screen.text, labels()]).toEqual([
      100,
      0,
      english.errors.shutdown,
      [english.another],
    ]);
    expect(waits.filter((wait) => wait < 3950 || wait > 8050)).toEqual([]);
    expect(new Set(waits).size).toBeGreaterThan(10);
  });

  it("goes on joining, with no reload, if it was turned away", async () => {
    const tab = await new Tab().load();
    const joining = tab.join();
    for (const code of [4012, 4012, 1006]) {
      const dialled = tab.rig.lines.length;
      await tab.end(code);
      while (tab.rig.lines.length === dialled) await tab.rig.wait(50);
      expect(screen.text).toBe(english.restarting);
    }
    await tab.rig.line.accept();
    expect([(await joining).status, screen.text, tab.reloads]).toEqual(["connected", "", 0]);
  });

  it.each([
    ["drain", 1],
    ["overload", 0],
  ])("takes a room that closes after a notice of %s for %i restarts", async (kind, reloads) => {
    const tab = await new Tab().load();
    await tab.play();
    tab.rig.line.json(wire.NOTICE, { kind, message: "" });
    await tab.end(4010, { message: "The last round is over", forPlayer: true });
    await tab.rig.wait(1000);
    expect(tab.reloads).toBe(reloads);
  });

  it("is left alone once the game has joined another room", async () => {
    const tab = await new Tab().load();
    await tab.play();
    await tab.end(4012);
    await tab.play();
    await tab.rig.wait(2000);
    expect(tab.reloads).toBe(0);
  });
});
