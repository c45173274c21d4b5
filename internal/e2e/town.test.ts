// The town template as a new user meets it: made, installed, checked, built into one binary and played by two.
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { BUILD_PATIENCE, newProject, type Project, run, serve } from "./command.ts";
import { fingersOn, layoutFaults, PHONE } from "./layout.ts";
import { launch, openPage, PATIENCE } from "./support.ts";

vi.setConfig({ testTimeout: BUILD_PATIENCE, hookTimeout: 2 * BUILD_PATIENCE });
const patiently = { timeout: PATIENCE };

let browser: Browser;
let game: Project;
beforeAll(async () => {
  [browser, game] = await Promise.all([launch(), newProject("--template", "town")]);
  await run(game.dir, "npm", "install", "--no-audit", "--prefer-offline");
  await run(game.dir, "npm", "run", "build");
  // However slowly the pages run, a hero outlives the fight.
  await game.edit("hero.go", "800 * time.Millisecond", "time.Hour");
  await run(game.dir, "go", "build", "-o", "town");
});
afterAll(() => Promise.all([browser?.close(), game?.remove()]));

test("its page's types check", () => run(game.dir, "npm", "run", "check"));

test("its script draws the pictures that it ships with", async () => {
  const names = (await readdir(game.dir, { recursive: true })).filter((name) => /^(maps|web).*\.png$/.test(name));
  // Another zlib may pack the same pixels differently.
  const pixels = async (name: string) =>
    inflateSync((await readFile(join(game.dir, name))).subarray(41, -16)).toString("hex");
  const before = await Promise.all(names.map(pixels));
  await run(game.dir, "node", "art/draw.mjs");
  const after = await Promise.all(names.map(pixels));
  expect(names).toContain("maps/tiles.png");
  expect(names.filter((_, i) => before[i] !== after[i])).toEqual([]);
});

/** Ten blank frames a second: drawing in software would take most of the test's time. */
const FRUGAL = `{
  for (const name of ["clear", "drawArrays", "drawElements"]) WebGLRenderingContext.prototype[name] = () => {};
  for (const name of ["clearRect", "fillRect", "drawImage"]) CanvasRenderingContext2D.prototype[name] = () => {};
  const request = requestAnimationFrame;
  window.requestAnimationFrame = (frame) => setTimeout(() => request(frame), 85);
}`;

/** Phaser then draws on a plain canvas. */
const NO_WEBGL = "delete window.WebGLRenderingContext";

async function play(url: string, options: BrowserContextOptions, script = "") {
  const page = await openPage(browser, "about:blank", { ...options, deviceScaleFactor: 0.1 });
  await page.addInitScript(FRUGAL + script);
  await page.goto(url);
  await page.getByText("Win back the crown").waitFor();
  return page;
}

async function say(page: Page, text: string) {
  await page.keyboard.press("Enter");
  await page.getByLabel("Message").fill(text);
  await page.keyboard.press("Enter");
}

const bagOf = (page: Page) =>
  page.$$eval("#bag li", (slots) =>
    Object.fromEntries(slots.map((slot) => [slot.dataset.item, Number(slot.textContent)])),
  );

const isIn = (page: Page, place: string) => page.locator(`[data-place="${place}"]`).waitFor({ state: "attached" });

test("two players chat, take a door, fight and trade, and have their bags after a restart", async () => {
  const first = await serve(game.dir, "./town", "-addr", "localhost:0");
  const ann = await play(first.url, { viewport: { width: 400, height: 300 } });
  const bob = await play(first.url, PHONE, NO_WEBGL);

  await say(ann, "/name Ann");
  await bob.getByRole("button", { name: "Trade with Ann" }).waitFor();
  await say(ann, "<i>Follow me</i>");
  await bob.getByLabel("Chat").getByText("Ann <i>Follow me</i>").waitFor();
  expect(await layoutFaults(bob, "header, #goal, #log, #speak, #actions > *")).toEqual([]);

  // The way is straight north: through the door, past a pot and a slime, and up to the gate.
  const touch = await fingersOn(bob);
  await touch("touchStart", { id: 0, x: 100, y: 400 });
  await touch("touchMove", { id: 0, x: 100, y: 300 });
  await ann.keyboard.down("KeyW");
  await isIn(ann, "crypt");
  await ann.keyboard.down("Space");
  for (const page of [ann, bob]) await page.getByText("The gate is locked").waitFor();
  await ann.keyboard.up("KeyW");
  await touch("touchEnd");

  // Ann holds her ground until she has struck something and the slimes have left coins.
  await expect.poll(async () => (await bagOf(ann)).coin ?? (await bagOf(bob)).coin, patiently).toBeGreaterThan(0);
  await ann.keyboard.up("Space");
  const [giver, taker] = (await bagOf(ann)).coin ? [ann, bob] : [bob, ann];

  await ann.keyboard.press("KeyE");
  await bob.getByText("Ann asks to trade").waitFor();
  await bob.getByRole("button", { name: "Trade with Ann" }).tap();
  await giver.locator("#kept").getByRole("button", { name: "Coin" }).click();
  await taker.locator("#theirs").getByAltText("Coin").waitFor();
  expect(await layoutFaults(bob, "#trade")).toEqual([]);
  const before = { giver: (await bagOf(giver)).coin, taker: (await bagOf(taker)).coin ?? 0 };
  for (const page of [ann, bob]) await page.getByRole("button", { name: "Agree" }).click();
  for (const page of [ann, bob]) await page.getByText("The trade is done.").waitFor();
  expect((await bagOf(giver)).coin ?? 0).toBe(before.giver - 1);
  expect((await bagOf(taker)).coin).toBe(before.taker + 1);

  // The pages reload by themselves when the server is back.
  const bags = await Promise.all([ann, bob].map(bagOf));
  await first.stop();
  await serve(game.dir, "./town", "-addr", new URL(first.url).host);
  for (const page of [ann, bob]) await isIn(page, "village");
  expect(await Promise.all([ann, bob].map(bagOf))).toEqual(bags);
  await bob.getByRole("button", { name: "Trade with Ann" }).waitFor();
});
