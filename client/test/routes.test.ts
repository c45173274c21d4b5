// Where the status overlay's buttons lead a private party, and a page with several rooms.
import { describe, expect, it } from "vitest";
import type { JoinOptions } from "../src/index.ts";
import { english } from "../src/status/words.ts";
import { labels, screen, Tab } from "./tab.ts";

const { back, another, anotherPrivate, retry } = english;
const PRIVATE = { create: true, private: true };

/** Returns what the newest hello says of the room that it wants. */
function wanted({ rig }: Tab) {
  const { room, invite, create, private: hidden } = rig.line.hello ?? {};
  return { room, invite, create, private: hidden };
}

describe("a private party", () => {
  it("gets a new private room after a deploy, though its maker's address now has the old invite", async () => {
    const tab = await new Tab().load();
    await tab.play(PRIVATE);
    for (const reloads of [1, 2]) {
      await tab.end(4012);
      await tab.rig.wait(1000);
      await (await tab.load("reload")).play({ invite: "CODE" });
      expect([tab.reloads, wanted(tab)]).toEqual([reloads, PRIVATE]);
    }
  });

  it.each([
    [{ invite: "CODE" }, anotherPrivate, PRIVATE],
    [{ invite: "CODE" }, another, {}],
    [{ room: "r1" }, anotherPrivate, PRIVATE],
  ])("that was joined by %j is asked after a deploy, and may choose %s", async (options, label, destination) => {
    const tab = await new Tab().load();
    await tab.play(options);
    await tab.end(4012);
    await tab.rig.wait(20_000);
    expect([tab.reloads, screen.text, labels()]).toEqual([0, english.restarted, [another, anotherPrivate]]);
    await tab.press(label);
    await (await tab.load("reload")).play(options);
    expect(wanted(tab)).toEqual(destination);
  });

  it("is offered a new private room if the way back leads nowhere", async () => {
    const tab = await new Tab().load();
    await tab.play(PRIVATE);
    await tab.endResume(4015);
    expect(labels()).toEqual([back, anotherPrivate]);
    await tab.press(back);
    void (await tab.load("reload")).join({ invite: "CODE" });
    await tab.end(4003);
    expect([wanted(tab).invite, labels()]).toEqual(["CODE", [anotherPrivate, retry]]);
    await tab.press(anotherPrivate);
    await tab.rig.line.open();
    expect(wanted(tab)).toEqual(PRIVATE);
  });

  it("is not offered by a page that has no words for it", async () => {
    const tab = await new Tab().load();
    await tab.play({ invite: "CODE" }, { words: { anotherPrivate: "" } });
    await tab.end(4010);
    expect(labels()).toEqual([another]);
  });
});

describe("a page with a lobby and a match", () => {
  const pages: [lobby: JoinOptions, match: JoinOptions][] = [
    [{ type: "lobby" }, { type: "match" }],
    [{ filter: { m: "lobby" } }, { filter: { m: "match" } }],
    [{ room: "lobby" }, { room: "match" }],
    [{}, {}], // as generated joins ask
  ];

  describe.each(["stays in", "leaves"])("that %s the lobby", (what) => {
    it.each(pages)("sends only the match back to its room: %j, %j", async (lobby, match) => {
      const tab = new Tab();
      const invites: unknown[] = [];
      for (const loads of [0, 1]) {
        await tab.load();
        const first = await tab.play(lobby, {}, "lobby");
        invites.push(wanted(tab).invite);
        if (what === "leaves") first.leave();
        await tab.play(match, {}, "match");
        invites.push(wanted(tab).invite);
        if (loads) break;
        await tab.end(4006);
        await tab.press(back);
      }
      expect(invites).toEqual([undefined, undefined, undefined, "CODE"]);
    });
  });

  it.each(pages)("does so in place, after a try that was cancelled: %j, %j", async (lobby, match) => {
    const tab = await new Tab().load();
    await tab.play(lobby, {}, "lobby");
    await tab.play(match, { again() {} }, "match");
    await tab.end(4006);
    await tab.press(back);
    await tab.join({ ...match, signal: AbortSignal.abort() }).catch(() => {});
    await tab.play(match, {}, "match");
    expect(wanted(tab).invite).toBe("CODE");
  });

  it("speaks for the lobby again once the match is left", async () => {
    const tab = await new Tab().load();
    await tab.play();
    const match = await tab.play();
    tab.rig.lines[0].hangUp(1006);
    expect(screen.text).toBe("");
    match.leave();
    expect(screen.text).toBe(english.reconnecting);
  });

  it("keeps the lobby's end from the match, and drops it when the page joins another room", async () => {
    const tab = await new Tab().load();
    await tab.play();
    const match = await tab.play();
    tab.rig.lines[0].hangUp(4010);
    expect(screen.text).toBe("");
    match.leave();
    expect(screen.text).toBe(english.errors["room-closed"]);
    (await tab.play()).leave();
    expect(screen.text).toBe("");
  });

  it("shows a join that failed while a later one got in", async () => {
    const tab = await new Tab().load();
    void tab.join();
    const match = tab.join();
    tab.rig.lines[0].hangUp(4004);
    await tab.rig.line.accept();
    await match;
    expect([screen.text, labels()]).toEqual([english.errors.full, [retry]]);
  });
});
