// The example game, played in Chromium against its own server.
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ask, centre, idOf, open, poll, positionOf, ready, screenPoint, WARM_UP_FOR_EVER } from "./paint-page.ts";
import { launch, type Server, startServer } from "./support.ts";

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
  for (const [mover, watcher] of [
    [first, second],
    [second, first],
  ]) {
    const id = await idOf(mover);
    const start = await positionOf(mover, id);
    await mover.keyboard.down("ArrowUp");
    await poll(async () => (await positionOf(watcher, id))?.z).toBeLessThan(start.z - 3);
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
  await host.fill("#name", name);
  await host.keyboard.press("Enter");
  await host.keyboard.press("Enter");
  await host.keyboard.down("d");
  await host.keyboard.insertText(` ${line}`);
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

test("the list leads to public rooms, and a dead invite says so", async () => {
  const host = await open(browser, `${server.url}/?new=public`);
  const id = await ask(host, ({ room }) => room.id);
  const visitor = await alone();
  await visitor.click("#show-rooms");
  await visitor.click(`#room-list a[href="?room=${id}"]`);
  await poll(() => ask(host, ({ room }) => room.players.size)).toBe(2);

  await visitor.goto(`${server.url}/?invite=GONE`);
  await visitor.getByText("That room was not found").waitFor();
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
  await page.click('#lags [value="mobile"]');
  await poll(async () => Number(await page.textContent("#round-trip"))).toBeGreaterThanOrEqual(150);
});

test("two thumbs move and fire", async () => {
  const page = await alone({ viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true });
  const id = await idOf(page);
  const start = await positionOf(page, id);
  const screen = await page.context().newCDPSession(page);
  const thumbs = [await centre(page, "#move-stick"), await centre(page, "#aim-stick")];
  const touch = (type: "touchStart" | "touchMove", by: number) =>
    screen.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: thumbs.map(({ x, y }, id) => ({ id, x: x + by, y })),
    });
  await touch("touchStart", 0);
  await touch("touchMove", 40);
  await poll(async () => (await positionOf(page, id)).x).toBeGreaterThan(start.x + 2);
  await poll(() => ask(page, ({ room }) => room.me.get("record")?.cells)).toBeGreaterThan(0);
});

// This stops the server, so it comes last.
test("a page shows that it is reconnecting, and comes back after a restart", async () => {
  const page = await alone();
  server.signal("SIGSTOP");
  await page.getByText("Reconnecting").waitFor();
  server.signal("SIGCONT");
  await page.getByText("Reconnecting").waitFor({ state: "hidden" });

  server.signal("SIGTERM");
  await page.getByText("The server is restarting").waitFor();
  await server.stop();
  const loaded = page.waitForEvent("load");
  server = await startServer("./example_game", ["-addr", new URL(server.url).host]);
  await loaded;
  await poll(() => page.evaluate("window.paint?.room.status")).toBe("connected");
});
