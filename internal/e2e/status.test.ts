// The status overlay in a browser, under a strict content security policy, on a link that fails.
import { afterAll, beforeAll, expect, test } from "vitest";
import type { Room } from "../../client/src/index.ts";
import { english } from "../../client/src/status/index.ts";
import { type Browser, eventually, launchBrowser, open, overlay, type Page, press } from "./browsers.ts";
import { joinFromNode } from "./node.ts";
import { openLink } from "./proxy.ts";
import { PATIENCE, type Server, startServer } from "./support.ts";

// What status.js of client/test/server leaves on its window.
declare const room: Room;
declare const heard: string[];
declare function explain(error: unknown): string;

let browser: Browser;
let server: Server;

beforeAll(async () => {
  [browser, server] = await Promise.all([
    launchBrowser({ cachesPages: true }),
    startServer("./client/test/server", []),
  ]);
});
afterAll(() => Promise.all([browser?.close(), server?.stop()]));

async function play(url: string): Promise<Page> {
  const page = await open(browser, url);
  await eventually(page, () => room.status).toBe("connected");
  return page;
}

test("a silent link gets a warning that takes no input, over the page's dialogs too, until the server speaks again", async () => {
  const [link, url] = await openLink(server.url);
  const page = await play(`${url}status.html`);
  link.silence();
  await eventually(page, overlay).toEqual([english.stalled]);
  const { x, y, color } = await page.evaluate(() => {
    const warning = document.querySelector("umpire-status")?.shadowRoot?.querySelector("[role=status]") as Element;
    const { x, y, width, height } = warning.getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2, color: getComputedStyle(warning).color };
  });
  await page.mouse.click(x, y);
  await page.keyboard.press("w");

  // A modal makes the rest of the page miss hit tests, so only pixels can show what is on top.
  const pixels = () => page.screenshot({ encoding: "base64", clip: { x: x - 60, y: y - 8, width: 120, height: 16 } });
  const openModal = () =>
    page.evaluate(() => {
      const dialog = document.body.appendChild(document.createElement("dialog"));
      dialog.style.cssText = "width: 100vw; height: 100vh; max-width: none; max-height: none; border: 0";
      dialog.showModal();
    });
  await openModal();
  link.mend();
  await eventually(page, overlay).toEqual([]);
  const blank = await pixels();
  link.silence();
  await eventually(page, overlay).toEqual([english.stalled]);
  expect(await pixels(), "over a dialog that was open").not.toBe(blank);
  await openModal();
  await expect.poll(pixels, { timeout: PATIENCE, message: "over one that opens later" }).not.toBe(blank);
  await page.evaluate(() => document.querySelectorAll("dialog").forEach((dialog) => void dialog.remove()));
  link.mend();
  await eventually(page, overlay).toEqual([]);
  const under = await page.evaluate((x, y) => document.elementFromPoint(x, y)?.localName, x, y);
  expect([color, under, await page.evaluate(() => heard)]).toEqual([
    "rgb(255, 200, 0)",
    "html",
    ["pointerdown", "keydown"],
  ]);
});

test("a page that is busy for longer than a stall takes gets no warning", async () => {
  const page = await play(`${server.url}/status.html`);
  const stalls = await page.evaluate(async () => {
    let stalls = 0;
    room.onStall(() => stalls++);
    for (const until = performance.now() + 1100; performance.now() < until; );
    await room.me.call("wave").catch(() => {});
    return stalls;
  });
  expect(stalls).toBe(0);
});

test("after too long offline, the keyboard leads back to the same private room", async () => {
  const [link, url] = await openLink(server.url);
  const page = await play(`${url}status.html?new&type=brief`);
  const [id, invite] = await page.evaluate(() => [room.id, room.invite]);
  const friend = await joinFromNode(server.url, { invite });
  link.cut();
  await eventually(page, overlay).toEqual([english.reconnecting]);
  await expect.poll(() => friend.players.size, { timeout: PATIENCE }).toBe(1);
  link.mend();
  await eventually(page, overlay).toEqual([english.errors.expired, english.back, english.anotherPrivate]);

  for (const key of [" ", "Escape", "Escape"] as const) await page.keyboard.press(key);
  await eventually(page, overlay).toEqual([english.errors.expired, english.back, english.anotherPrivate]);
  for (const key of ["Tab", "Enter"] as const) await page.keyboard.press(key);
  await eventually(page, () => [room.status, room.id, room.players.size]).toEqual(["connected", id, 2]);
});

test("Back leads to the room again, though the seat has gone", async () => {
  const friend = await joinFromNode(server.url, { type: "brief", create: true, private: true });
  const [link, url] = await openLink(server.url);
  const page = await play(`${url}status.html?type=brief&invite=${friend.invite}`);
  await page.goto(`${url}empty.html`);
  link.cut(); // Chromium keeps a cached page's socket open, until the server gives up on it.
  await expect.poll(() => friend.players.size, { timeout: PATIENCE }).toBe(1);
  link.mend();
  await page.evaluate("history.back()");
  await expect.poll(() => friend.players.size, { timeout: PATIENCE }).toBe(2);
  await eventually(page, () => [room.status, room.id]).toEqual(["connected", friend.id]);
  expect(await page.evaluate(overlay)).toEqual([]);
});

test("only the game's own words reach the player, as text, and the buttons fit a small phone", async () => {
  const page = await play(`${server.url}/status.html`);
  await page.setViewport({ width: 568, height: 320 });
  const wave = () => page.evaluate(() => room.me.call("wave").catch(explain));
  expect([await wave(), await wave()]).toEqual(["You are too shy.", english.errors["rate-limit"]]);

  const reason = `<b>speed</b> ${"and more ".repeat(200)}`.trim();
  await page.evaluate((reason) => room.me.send("kickMe", reason), reason);
  await eventually(page, overlay).toEqual([english.errors.kicked, reason, english.back, english.another]);
  const fits = await page.evaluate(() =>
    [...(document.querySelector("umpire-status")?.shadowRoot?.querySelectorAll("button") ?? [])].map((button) => {
      const { height, bottom } = button.getBoundingClientRect();
      return height >= 44 && bottom <= innerHeight;
    }),
  );
  expect(fits).toEqual([true, true]);
  await press(page, english.another);
  await eventually(page, () => room.status).toBe("connected");
});
