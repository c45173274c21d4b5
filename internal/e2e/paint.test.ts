// The example game, played in Chromium against its own server.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { explanationOf, titleOf } from "../../example_game/web/ui/verdicts.ts";
import { centre, fingersOn, layoutFaults, PHONE } from "./layout.ts";
import { ask, idOf, open, poll, positionOf, ready, screenPoint, WARM_UP_FOR_EVER } from "./paint-page.ts";
import { openLink, underPrefix } from "./proxy.ts";
import { launch, openPage, outwait, type Server, startServer } from "./support.ts";

let browser: Browser;
let server: Server;

beforeAll(async () => {
  [browser, server] = await Promise.all([launch(), startServer("./example_game", WARM_UP_FOR_EVER)]);
});

afterAll(() => Promise.all([browser?.close(), server?.stop()]));

const alone = (options = {}) => open(browser, `${server.url}/?new=private`, options);

/** Opens a new room, and a second page by its invite link. The first is orange and the second blue. */
async function pair(): Promise<[Page, Page]> {
  const host = await alone();
  return [host, await open(browser, await host.inputValue("#invite"))];
}

test("two pages join at once and see each other move, and a cheating page is pulled back", async () => {
  const first = await open(browser, server.url);
  const second = await open(browser, server.url);
  // No wall stands between them once both are at the fence.
  for (const page of [first, second]) await page.keyboard.down("ArrowUp");
  for (const [mover, watcher] of [
    [first, second],
    [second, first],
  ]) {
    const id = await idOf(mover);
    await poll(async () => (await positionOf(watcher, id))?.z).toBeLessThan(0.5);
    await mover.keyboard.up("ArrowUp");
    expect(await mover.locator("#verdicts li:not(.excused)").count()).toBe(0);
  }

  const cheater = await idOf(first);
  const home = await positionOf(first, cheater);
  await ask(first, ({ player }) => {
    if (player.body?.control) player.body.control.position.x += 25;
  });
  await first.waitForSelector('#verdicts [data-rule="speed"]', { state: "attached" });
  await poll(async () => (await positionOf(first, cheater)).x).toBeLessThan(home.x + 1);
  expect((await positionOf(second, cheater)).x).toBeLessThan(home.x + 1);
  expect(await first.textContent("#corrections")).not.toBe("0");
});

test("a page fires, scores turf and splats an opponent", async () => {
  const [orange, blue] = await pair();
  // The fence stops both, so they end up a few steps apart however late their keys arrive.
  const target = await idOf(blue);
  for (const page of [orange, blue]) await page.keyboard.down("w");
  await poll(async () => (await positionOf(blue, target)).z).toBeLessThan(0.5);
  await blue.keyboard.down("a");
  await poll(async () => (await positionOf(orange, target)).x).toBeLessThan(0.5);

  await orange.mouse.move(...(await screenPoint(orange, await positionOf(orange, target))));
  await orange.mouse.down();
  const names = [await orange.inputValue("#name"), await blue.inputValue("#name")];
  await poll(() => blue.textContent("#feed")).toContain(`${names[0]} splatted ${names[1]}`);
  await poll(async () => Number.parseFloat((await blue.textContent("#orange-turf")) ?? "")).toBeGreaterThan(0);
  await poll(() => ask(orange, ({ room }) => room.me.get("record")?.splats)).toBe(1);
  expect(await orange.locator("#verdicts li:not(.excused)").count()).toBe(0);
});

test("an invite lands in the same room, where markup stays text and typing moves nobody", async () => {
  const [host, guest] = await pair();
  expect(await ask(guest, ({ room }) => room.id)).toBe(await ask(host, ({ room }) => room.id));
  const id = await idOf(host);
  const start = await positionOf(host, id);

  const [name, line] = ["<i>was</i> &lt;", "<img src=x onerror=alert(1)>"];
  await host.click("#name");
  await host.keyboard.type(name);
  await host.keyboard.insertText("🇩🇪"); // only half of it fits
  await host.keyboard.press("Home");
  await host.keyboard.type("XYZ"); // only the first fits
  await host.keyboard.insertText("\u0301");
  expect(await host.inputValue("#name")).toBe(`X${name}`);
  await host.keyboard.press("Backspace");
  await host.keyboard.press("Tab");
  expect(await host.evaluate("document.activeElement.id")).toBe("show-rooms");
  await host.click("#name");
  await host.keyboard.type("unwanted");
  await host.keyboard.press("Escape");
  await host.keyboard.press("Enter");
  await host.keyboard.down("d");
  await host.keyboard.type(` ${line}`);
  expect(await ask(host, ({ player }) => player.input.move.x)).toBe(0);
  await host.keyboard.press("Enter");

  await poll(() => guest.textContent("#chat-log")).toBe(`${name} d ${line}`);
  expect(await guest.locator("#chat-log img, #chat-log i").count()).toBe(0);
  expect(await positionOf(host, id)).toEqual(start);
});

test("a refresh resumes the same player, and keys are released when the window loses focus", async () => {
  const page = await alone();
  const id = await idOf(page);
  const start = await positionOf(page, id);
  await page.keyboard.down("w");
  await poll(async () => (await positionOf(page, id)).z).toBeLessThan(start.z - 1);
  await page.evaluate(() => dispatchEvent(new Event("blur")));
  await poll(() => ask(page, ({ player }) => player.input.move.z)).toBe(0);

  const name = await page.inputValue("#name");
  await page.reload();
  await ready(page);
  expect(await ask(page, ({ room }) => [room.resumed, room.me.id, room.players.size])).toEqual([true, id, 1]);
  expect(await page.inputValue("#name")).toBe(name);
});

test("a browser's tabs play each other, and a closed one comes back as the same player", async () => {
  const first = await alone();
  const invite = await first.inputValue("#invite");
  const tab = async () => {
    const page = await first.context().newPage();
    await page.goto(invite);
    await ready(page);
    return page;
  };
  const second = await tab();
  const id = await idOf(second);
  expect(id).not.toBe(await idOf(first));
  await second.close();
  expect(await idOf(await tab())).toBe(id);
  expect(await ask(first, ({ room }) => [room.status, room.players.size])).toEqual(["connected", 2]);
});

test("a visitor's name and record outlast the server, and are on the leaderboard as text", async () => {
  const data = await mkdtemp(join(tmpdir(), "paint-"));
  const file = join(data, "paint.db");
  const flags = ["-fill", "0", "-warmup", "0s", "-round", "1h", "-store", file, "-drain", "1ms"];
  let own = await startServer("./example_game", ["-addr", "127.0.0.1:0", ...flags]);
  onTestFinished(() => own.stop().then(() => rm(data, { recursive: true })));
  await poll(async () => own.output()).toContain(file);
  const page = await open(browser, own.url);
  await page.fill("#name", "<i>Ann</i>");
  await page.keyboard.press("Enter");
  await page.waitForSelector('[data-phase="round"]');
  await page.mouse.move(450, 200);
  await page.mouse.down();
  await poll(() => ask(page, ({ room }) => room.me.get("record")?.cells)).toBeGreaterThan(8);
  // A seat that is kept would outlast the restart, and its round would not count until it ended.
  await ask(page, ({ room }) => room.leave());
  const listed = async () => (await (await fetch(`${own.url}/umpire/rooms`)).json()) as { players: number }[];
  await poll(async () => (await listed()).some((room) => room.players)).toBe(false);
  await page.goto("about:blank");

  await own.stop("SIGTERM");
  own = await startServer("./example_game", ["-addr", new URL(own.url).host, ...flags]);
  await page.goto(own.url);
  await ready(page);
  expect(await page.inputValue("#name")).toBe("<i>Ann</i>");
  await page.click("#show-leaders");
  expect(await page.textContent("#leader-list .mine")).toMatch(/^1<i>Ann<\/i>[1-9]\d* m²$/);
});

test("the list leads to public rooms, and a dead invite says so", async () => {
  const host = await open(browser, `${server.url}/?new=public`);
  const id = await ask(host, ({ room }) => room.id);
  const visitor = await alone();
  await visitor.click("#show-rooms");
  await visitor.click(`#room-list a[href="?room=${id}"]`);
  await poll(() => ask(host, ({ room }) => room.players.size)).toBe(2);

  for (const query of ["invite=GONE", "invite=", "room="]) {
    await visitor.goto(`${server.url}/?${query}`);
    await visitor.getByText("That room was not found").waitFor();
  }
});

test("the panel's cheats get the server's verdicts", async () => {
  const page = await alone();
  await page.click("#show-panel");
  for (const [cheat, rule] of [
    ["aim", "range"],
    ["rapid", "cooldown"],
    ["fly", "gravity"],
    ["teleport", "speed"],
  ]) {
    await page.click(`#cheat-${cheat}`);
    await page.waitForSelector(`#verdicts [data-rule="${rule}"]`);
    await page.click(`#cheat-${cheat}`);
  }
  expect(await page.textContent('#verdicts [data-rule="range"] span')).toBe(
    "A strength of 300%, where the limit is 110%",
  );

  await page.reload();
  await ready(page);
  await page.click("#show-panel");
  await poll(async () => Number(await page.textContent("#suspicion"))).toBeGreaterThan(0);
  await page.click('#lags [value="mobile"]');
  await poll(async () => Number(await page.textContent("#round-trip"))).toBeGreaterThanOrEqual(150);
});

test("a wallhack has an opponent in the open, and loses one who walks behind a wall", async () => {
  const [orange, blue] = await pair();
  await orange.click("#show-panel");
  await orange.click("#cheat-wallhack");
  await orange.getByText("has nobody to find").waitFor();
  await blue.keyboard.down("s");
  await orange.getByText("finds 0 of 1 behind walls").waitFor();
  expect(await positionOf(orange, await idOf(blue))).toEqual({});
});

test("a verdict's two figures differ, and an unknown rule is not named", () => {
  const verdict = { rule: "speed", claimed: 0.1344, allowed: 0.1333, excused: false, count: 1 };
  expect(explanationOf(verdict)).toBe("A step of 13.4 cm, where the limit is 13.3 cm");
  expect(explanationOf({ ...verdict, claimed: 0.13334 })).toBe("Only just past the limit");
  expect(titleOf({ ...verdict, rule: "forged-ack" })).toBe("Refused");
});

test("only the left button fires, whatever the right one does", async () => {
  const page = await alone();
  const firing = () => ask(page, ({ player }) => player.input.takeTrigger());
  await page.mouse.move(330, 250);
  await page.mouse.down();
  await page.mouse.down({ button: "right" });
  await poll(firing).toBe(true);
  await page.mouse.up();
  await poll(firing).toBe(false);
  await page.mouse.down();
  await poll(firing).toBe(true);
});

const PARTS = `nav > *, #score, #chat, #warnings, #wallhack, #feed, #announcement, #results, #chat-log, footer > *, #panel > *`;

/** Has the longest lines that there can be stay in the feed and the chat. */
const crowd = (page: Page) =>
  page.$$eval("#feed, #chat-log", (lists) => {
    for (const list of lists) list.innerHTML = `<li style="animation: none">${"Wide words ".repeat(12)}</li>`.repeat(6);
  });

test.for([
  ["a phone", PHONE],
  ["a desktop", {}],
] as const)("nothing covers anything on %s, at any size", async ([, device]) => {
  const page = await alone({ ...device, deviceScaleFactor: 0.25 });
  const press = (selector: string) => (device === PHONE ? page.tap(selector) : page.click(selector));
  await crowd(page);
  expect(await layoutFaults(page, PARTS)).toEqual([]);
  for (const opener of ["#show-panel", "#cheat-wallhack", "#chat", "#show-rooms"]) {
    await press(opener);
    expect(await layoutFaults(page, PARTS), `after ${opener}`).toEqual([]);
  }
});

test("the results and a warning leave room for the chat", async () => {
  const brief = await startServer("./example_game", ["-addr", "127.0.0.1:0", "-warmup", "0s", "-round", "1ms"]);
  onTestFinished(brief.stop);
  const page = await openPage(browser, brief.url, { ...PHONE, deviceScaleFactor: 0.25 });
  await page.waitForSelector('[data-phase="results"]');
  brief.signal("SIGSTOP"); // so the results stay
  await page.waitForSelector("#results");
  await page.addStyleTag({ content: "#results { animation: none }" }); // it grows as it arrives
  await page.getByText(/^Connection/).waitFor();
  await crowd(page);
  expect(await layoutFaults(page, PARTS)).toEqual([]);
  await page.tap("#show-panel");
  await page.tap("#chat");
  expect(await page.evaluate("document.activeElement.id")).toBe("chat");
  expect(await layoutFaults(page, PARTS)).toEqual([]);
});

test("two thumbs move and fire", async () => {
  const page = await alone(PHONE);
  const id = await idOf(page);
  const start = await positionOf(page, id);
  const touch = await fingersOn(page);
  const thumbs = [await centre(page, "#move-stick"), await centre(page, "#aim-stick")];
  await touch("touchStart", ...thumbs.map((at, id) => ({ id, ...at })));
  await touch("touchMove", ...thumbs.map(({ x, y }, id) => ({ id, x: x + 40, y })));
  await poll(async () => (await positionOf(page, id)).x).toBeGreaterThan(start.x + 2);
  await poll(() => ask(page, ({ room }) => room.me.get("record")?.cells)).toBeGreaterThan(0);
});

test("quick chat is refused in plain words, and is not suspicious", async () => {
  const page = await alone();
  while (!(await page.locator("#chat-log .note").count())) {
    for (const key of ["Enter", "x", "Enter"]) await page.keyboard.press(key);
  }
  expect(await page.textContent("#chat-log .note")).toBe("Not sent. Not so fast. Try again in a moment.");
  for (const key of ["Enter", "y"]) await page.keyboard.press(key);
  expect(await page.inputValue("#chat")).toBe("y");
  await page.waitForSelector("#verdicts .excused", { state: "attached" });
  expect(await ask(page, ({ room }) => room.me.get("suspicion"))).toBe(0);
});

test("under a path prefix, a silent link shows at both ends, and a button leads back to the private room", async () => {
  const [link, linked] = await openLink(server.url);
  const url = await underPrefix(linked, "/play/paint");
  const page = await openPage(browser, "about:blank", { ...PHONE, deviceScaleFactor: 0.25 });
  await page.clock.install();
  await page.goto(`${url}?new=private`);
  await ready(page);
  const invite = await ask(page, ({ room }) => room.invite);
  expect(await page.inputValue("#invite")).toBe(`${url}?invite=${invite}`);
  const friend = await open(browser, `${server.url}/?invite=${invite}`);
  const marked = () => ask(friend, ({ room }) => [...room.entities.values()].some((e) => e.get("painter")?.stalled));

  link.silence();
  await page.getByText(/^Connection/).waitFor();
  await poll(marked).toBe(true);
  await outwait(page);
  link.mend();
  await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name: "Back to the room" }).tap()]);
  await ready(page);
  expect(await ask(page, ({ room }) => room.invite)).toBe(invite);
});

test("a page shows that it is reconnecting, and has its seat after a restart", async () => {
  const data = await mkdtemp(join(tmpdir(), "paint-"));
  const flags = [...WARM_UP_FOR_EVER, "-store", join(data, "paint.db")];
  let own = await startServer("./example_game", flags);
  onTestFinished(() => own.stop().then(() => rm(data, { recursive: true })));
  const page = await open(browser, `${own.url}/?new=private`);
  const seat = () => ask(page, ({ room }) => [room.id, room.me.id, room.status]);
  const before = await seat();
  own.signal("SIGSTOP");
  await page.getByText("Reconnecting").waitFor();
  own.signal("SIGCONT");
  await page.getByText("Reconnecting").waitFor({ state: "hidden" });

  await own.stop("SIGTERM");
  await page.getByText("Reconnecting").waitFor();
  own = await startServer("./example_game", [...flags, "-addr", new URL(own.url).host]);
  await page.getByText("Reconnecting").waitFor({ state: "hidden" });
  expect(await seat()).toEqual(before);
});
