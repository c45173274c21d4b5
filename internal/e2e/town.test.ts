// The town template as a new user meets it: made, installed, checked, built into one binary and played by two.
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { BUILD_PATIENCE, newInstalledProject, type Project, run, serve } from "./command.ts";
import { centre, fingersOn, layoutFaults, PHONE } from "./layout.ts";
import { launch, openPage, PATIENCE } from "./support.ts";

vi.setConfig({ testTimeout: BUILD_PATIENCE, hookTimeout: 2 * BUILD_PATIENCE });
const patiently = { timeout: PATIENCE };

let browser: Browser;
let game: Project;
beforeAll(async () => {
  [browser, game] = await Promise.all([launch(), newInstalledProject("town")]);
  await run(game.dir, "npm", "run", "build");
  // A hero starts with something to trade, and outlives a fight however slowly the pages run.
  await game.edit("hero.go", '("profile")', '("profile", game.Initial(Profile{Items: Items{"coin": 5}}))');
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

/** Ten blank frames a second, on a plain canvas: drawing in software, or only starting WebGL, would take most of the time. */
const FRUGAL = `{
  delete window.WebGLRenderingContext;
  for (const name of ["clearRect", "fillRect", "drawImage"]) CanvasRenderingContext2D.prototype[name] = () => {};
  const request = requestAnimationFrame;
  window.requestAnimationFrame = (frame) => setTimeout(() => request(frame), 85);
}`;

async function play(url: string, options: BrowserContextOptions) {
  const page = await openPage(browser, "about:blank", { ...options, deviceScaleFactor: 0.1 });
  await page.addInitScript(FRUGAL);
  await page.goto(url);
  await page.getByText("Win back the crown").waitFor();
  return page;
}

async function say(page: Page, text: string) {
  await page.keyboard.press("Enter");
  await page.keyboard.insertText(text);
  await page.keyboard.press("Enter");
}

const coinsOf = async (page: Page) => Number(await page.locator('#bag [data-item="coin"]').textContent());

test("two players chat and trade, one takes a door and fights, and both have their bags after a restart", async () => {
  const first = await serve(game.dir, "./town", "-addr", "localhost:0");
  const [ann, bob] = await Promise.all([
    play(first.url, { viewport: { width: 400, height: 300 } }),
    play(first.url, PHONE),
  ]);

  await say(ann, "/name Ann");
  await say(ann, "<i>Take this</i>");
  await bob.getByLabel("Chat").getByText("<i>Take this</i>").waitFor();
  await ann.keyboard.press("KeyE");
  await bob.getByText("asks to trade").waitFor();
  await bob.getByRole("button", { name: "Trade with Ann" }).tap();
  await ann.locator("#kept").getByRole("button", { name: "Coin" }).click();
  await bob.locator("#theirs").getByAltText("Coin").waitFor();
  // One pass checks the dialog's controls, and the parts that lie below it.
  expect(await layoutFaults(bob, "header, #goal, #log, #speak, #actions > *")).toEqual([]);
  await Promise.all([ann, bob].map((page) => page.getByRole("button", { name: "Agree" }).click()));
  for (const page of [ann, bob]) await page.getByText("The trade is done.").waitFor();
  expect([await coinsOf(ann), await coinsOf(bob)]).toEqual([4, 6]);

  await ann.keyboard.down("KeyA");
  await bob.getByRole("button", { name: "Trade with Ann" }).waitFor({ state: "hidden" });
  await ann.keyboard.up("KeyA");

  // One thumb walks north, through the door and on to a pot and some slimes, while the other holds the sword.
  const touch = await fingersOn(bob);
  const thumb = { id: 0, x: 100, y: 300 };
  await touch("touchStart", { ...thumb, y: 400 });
  await touch("touchMove", thumb);
  await touch("touchStart", thumb, { id: 1, ...(await centre(bob, "#swing")) });
  await bob.locator('[data-place="crypt"]').waitFor({ state: "attached" });
  await expect.poll(() => coinsOf(bob), patiently).toBeGreaterThan(6);
  await touch("touchEnd");
  // The page gives a label to each hero and great monster that it is sent, and the fog keeps back the latter.
  expect(await bob.locator("#labels bdi").count()).toBe(1);

  // The pages resume by themselves when the server is back. Loot may still be on its way to Bob.
  const looted = await coinsOf(bob);
  const overlays = (state: "visible" | "hidden") =>
    Promise.all([ann, bob].map((page) => page.getByText(/Reconnecting/).waitFor({ state })));
  await first.stop();
  await overlays("visible");
  await serve(game.dir, "./town", "-addr", new URL(first.url).host);
  await overlays("hidden");
  await say(ann, "Still here");
  await ann.getByLabel("Chat").getByText("Still here").waitFor();
  expect(await bob.locator('[data-place="crypt"]').count()).toBe(1);
  expect(await coinsOf(ann)).toBe(4);
  expect(await coinsOf(bob)).toBeGreaterThanOrEqual(looted);
});
