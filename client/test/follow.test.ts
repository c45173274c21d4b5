// Following a move, against a scripted server. internal/e2e/move.test.ts has a real one, and a browser.
import { describe, expect, it, vi } from "vitest";
import { follow } from "../src/follow/index.ts";
import { type JoinOptions, join, type Room } from "../src/index.ts";
import * as wire from "../src/protocol.ts";
import { english } from "../src/status/words.ts";
import { type Line, ROOM, records, URL } from "./rig.ts";
import { screen, Tab } from "./tab.ts";

const AWAY = "ws://b.test/umpire";
const offer = { type: "match", room: "m1", url: AWAY, ticket: "t1" };
const [NOT_FOUND, KICKED, UNAVAILABLE, EXPIRED, MOVED] = [4003, 4006, 4013, 4015, 4019];

/** A page that follows moves under the status overlay. */
class Page {
  readonly entered: Room[] = [];
  readonly tab: Tab;

  constructor(tab: Tab) {
    this.tab = tab;
  }

  get line(): Line {
    return this.tab.rig.line;
  }

  get types(): string[] {
    return this.entered.map(({ type }) => type);
  }

  async load(options: JoinOptions = {}): Promise<this> {
    await this.tab.load();
    const here = (asked: JoinOptions) => join(URL, asked);
    const following = follow({ lobby: here, match: here }, (room) => this.entered.push(room));
    void this.tab.join(options, undefined, following);
    return this;
  }

  start(): Promise<Line> {
    return this.accept({ type: "lobby" });
  }

  async accept(welcome: Partial<wire.Welcome> = { type: "match", room: "m1", resume: "second" }): Promise<Line> {
    const { line } = this;
    await line.accept(undefined, welcome);
    await this.tab.rig.wait(1);
    return line;
  }

  async offer(line: Line, move = offer): Promise<void> {
    line.json(wire.NOTICE, { kind: "move", message: "", move });
    await this.tab.rig.wait(1);
  }

  /** Refuses the newest join, with an offer of another seat. */
  async refuse(move = offer, code = MOVED): Promise<Line> {
    const { line } = this;
    await line.open();
    line.json(wire.NOTICE, { kind: "move", message: "", move });
    await this.close(line, code);
    return line;
  }

  async close(line: Line, code: number): Promise<void> {
    line.hangUp(code, "text for developers");
    await this.tab.rig.wait(1);
  }

  reload(options?: JoinOptions): Promise<Page> {
    this.tab.page.dispatchEvent(new Event("pagehide"));
    vi.clearAllTimers();
    return new Page(this.tab).load(options);
  }
}

async function inLobby(options?: JoinOptions): Promise<[Page, Line]> {
  const page = await new Page(new Tab()).load(options);
  return [page, await page.start()];
}

async function inMatch(): Promise<Page> {
  const [page, lobby] = await inLobby();
  await page.offer(lobby);
  await page.accept();
  await page.close(lobby, MOVED);
  return page;
}

describe("a move", () => {
  it("gives the game the next room after the last one's final events", async () => {
    const [page, lobby] = await inLobby({ token: "secret" });
    const heard: unknown[] = [];
    page.entered[0].onEvent("said", (text) => heard.push(text));
    page.entered[0].onNotice((notice) => heard.push(notice));
    page.entered[0].onStatus((_, error) => heard.push(error?.code));
    await page.offer(lobby);
    await page.offer(lobby);
    const match = await page.accept();
    expect([page.tab.rig.lines.length, match.url, page.types]).toEqual([2, AWAY, ["lobby"]]);
    expect(match.hello).toMatchObject({ type: "match", move: "t1" });
    expect(match.hello).not.toHaveProperty("token");

    lobby.sync(records().say(ROOM, "goodbye"));
    await page.close(lobby, MOVED);
    expect([heard, page.types, screen.text]).toEqual([["goodbye", "moved"], ["lobby", "match"], ""]);
    await page.close(match, KICKED);
    expect(screen.text).toBe(english.errors.kicked);
  });

  it("shows the player that they are joining, if the old room closes first", async () => {
    const [page, lobby] = await inLobby();
    await page.offer(lobby);
    await page.close(lobby, MOVED);
    expect(screen.text).toBe(english.joining);
    await page.accept();
    expect([page.types, screen.text]).toEqual([["lobby", "match"], ""]);
  });

  it("leaves an old room that has not heard", async () => {
    const [page, lobby] = await inLobby();
    await page.offer(lobby);
    const match = await page.accept();
    await page.tab.rig.wait(2000);
    expect([page.types, lobby.closedWith, match.closedWith]).toEqual([["lobby", "match"], 1000, undefined]);
    await page.close(match, KICKED);
    expect(screen.text).toBe(english.errors.kicked);
  });

  it("tries a lost link again, and stays put if it is refused", async () => {
    const [page, lobby] = await inLobby();
    await page.offer(lobby);
    await page.tab.end(1006);
    await page.tab.rig.wait(1000);
    await page.tab.end(EXPIRED);
    lobby.sync();
    expect(page.tab.rig.lines.slice(1).map(({ hello }) => hello?.move)).toEqual(["t1", "t1"]);
    expect([page.types, page.entered[0].status, screen.text]).toEqual([["lobby"], "connected", ""]);
    await page.close(lobby, KICKED);
    expect(screen.text).toBe(english.errors.kicked);
  });

  it.each([false, true])("is given up when the game leaves (welcomed: %s)", async (welcomed) => {
    const [page, lobby] = await inLobby();
    await page.offer(lobby);
    if (welcomed) await page.accept();
    page.entered[0].leave();
    await page.tab.rig.wait(1);
    expect([page.line.closedWith, page.types, screen.text]).toEqual([1000, ["lobby"], ""]);
  });

  it("starts again if it ended the old seat and then failed", async () => {
    const [page, lobby] = await inLobby();
    await page.offer(lobby);
    await page.close(lobby, MOVED);
    await page.tab.end(4013);
    await page.accept({ type: "lobby" });
    expect([page.types, screen.text]).toEqual([["lobby", "lobby"], ""]);
  });

  it("goes back to the old room if the new one's refusal offers that", async () => {
    const [page, lobby] = await inLobby();
    await page.offer(lobby);
    await page.close(lobby, MOVED);
    await page.refuse({ ...offer, type: "lobby", ticket: "t2" }, UNAVAILABLE);
    expect((await page.start()).hello).toMatchObject({ type: "lobby", move: "t2" });
    expect([page.types, screen.text]).toEqual([["lobby", "lobby"], ""]);
  });

  it("stops trying for a seat once the room offers another", async () => {
    const [page, lobby] = await inLobby();
    await page.offer(lobby);
    await page.tab.end(1006);
    await page.offer(lobby, { ...offer, ticket: "t2" });
    await page.accept();
    await page.close(lobby, MOVED);
    await page.tab.rig.wait(2000);
    expect([page.tab.rig.lines.length, page.types]).toEqual([3, ["lobby", "match"]]);
  });

  it("reloads a page that was built for another version of the next room", async () => {
    const [page, lobby] = await inLobby();
    await page.offer(lobby);
    await page.tab.end(4001);
    expect(page.tab.reloads).toBe(1);
  });
});

describe("a page that is reloaded", () => {
  it("goes straight back to the room that it was moved to", async () => {
    const page = await (await inMatch()).reload();
    const match = await page.accept();
    expect([match.url, match.hello?.resume, page.types]).toEqual([AWAY, "second", ["match"]]);
  });

  it("starts again if that seat has gone", async () => {
    const page = await (await inMatch()).reload();
    await page.tab.end(EXPIRED); // of the token
    await page.tab.end(EXPIRED); // of the ticket
    await page.start();
    expect(page.types).toEqual(["lobby"]);
  });

  it("follows a new invite, to a room of any type", async () => {
    const page = await (await inMatch()).reload({ invite: "OTHER" });
    await page.tab.end(NOT_FOUND);
    expect((await page.accept()).hello).toMatchObject({ type: "match", invite: "OTHER" });
  });

  it("in mid-move takes the new seat, or else the old one", async () => {
    const [first, lobby] = await inLobby();
    await first.offer(lobby);
    const page = await first.reload();
    await page.line.open();
    expect(page.line.hello).toMatchObject({ type: "match", move: "t1" });
    await page.tab.end(EXPIRED);
    expect((await page.start()).hello).toMatchObject({ type: "lobby", resume: "first" });
  });
});

describe("a player who may have left a match elsewhere", () => {
  it.each([{}, { invite: "PARTY" }])("asks once, and takes the seat that is offered (%o)", async (options) => {
    const page = await new Page(new Tab()).load({ token: "secret", ...options });
    expect((await page.refuse()).hello).toMatchObject({ type: "lobby", rejoin: ["match"], ...options });
    expect((await page.accept()).hello).toMatchObject({ type: "match", move: "t1" });
    expect([page.types, page.tab.rig.lines.length]).toEqual([["match"], 2]);
  });

  it("starts afresh if that seat has gone meanwhile", async () => {
    const page = await new Page(new Tab()).load();
    await page.refuse();
    await page.tab.end(NOT_FOUND);
    expect((await page.start()).hello).not.toHaveProperty("rejoin");
  });

  it("does not risk the seat if its server cannot say", async () => {
    const page = await new Page(new Tab()).load();
    await page.refuse();
    await page.tab.end(UNAVAILABLE);
    expect([page.tab.rig.lines.length, screen.text]).toEqual([2, english.errors.unavailable]);
  });
});
