// The horde template as a new user meets it: made, installed, checked, built into one binary and played.
import { appendFile, copyFile, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { BUILD_PATIENCE, newInstalledProject, type Project, run, serve } from "./command.ts";
import { centre, fingersOn, layoutFaults, PHONE } from "./layout.ts";
import { openLink, underPrefix } from "./proxy.ts";
import { DRAW_NOTHING, launch, openPage, outwait, PATIENCE } from "./support.ts";

vi.setConfig({ testTimeout: BUILD_PATIENCE, hookTimeout: 2 * BUILD_PATIENCE });
const patiently = { timeout: 2 * PATIENCE }; // WebGL is drawn in software

let browser: Browser;
let game: Project;
let unbuilt: string;
beforeAll(async () => {
  [browser, game] = await Promise.all([launch(), newInstalledProject("horde")]);
  unbuilt = await run(game.dir, "go", "run", ".", "-addr", "localhost:0").catch((error) => error.stderr);
  await run(game.dir, "npm", "run", "build");
  await copyFile(new URL("testdata/horde-scene.go.txt", import.meta.url), join(game.dir, "scene.go"));
  await game.edit("game.go", "Setup: setup", "Setup: stage");
  await run(game.dir, "go", "build", "-o", "horde");
  await rm(join(game.dir, "dist/page"), { recursive: true }); // the binary must need no file
});
afterAll(() => Promise.all([browser?.close(), game?.remove()]));

/** Keeps in `mostInstances` the page's largest instanced draw. */
const COUNT_INSTANCES = `{
  const gl = WebGL2RenderingContext.prototype, draw = gl.drawArraysInstanced;
  window.mostInstances = 0;
  gl.drawArraysInstanced = function (...args) {
    mostInstances = Math.max(mostInstances, args[3]);
    draw.apply(this, args);
  };
}`;

const start = async () => (await serve(game.dir, "./horde", "-addr", "localhost:0")).url;

/** Opens a page in which a script runs first. */
async function play(
  url: string,
  script = DRAW_NOTHING,
  options: BrowserContextOptions = { ...PHONE, deviceScaleFactor: 0.1 },
) {
  const page = await openPage(browser, "about:blank", options);
  page.setDefaultTimeout(patiently.timeout);
  await page.addInitScript(script);
  await page.goto(url);
  return page;
}

/** What a friend sees of the first hero. */
interface Sight {
  x: number;
  z: number;
  nova: number;
  away: boolean;
  enemies: number;
}

/** Joins a page that draws nothing, and reports what the server sends. */
async function befriend(url: string, options: object = {}) {
  const friend = await openPage(browser, `${url}/healthz`);
  await friend.evaluate(`import("/umpire/umpire.js").then(async ({ join }) => {
    const room = await join(${JSON.stringify(options)});
    const having = (name) => [...room.entities.values()].filter((entity) => entity.has(name));
    const first = having("hero").find((hero) => hero.owner !== room.me.id);
    window.seen = () => ({ ...first.latest.position, ...first.get("hero"), enemies: having("enemy").length });
  })`);
  return { friend, seen: () => friend.evaluate<Sight>("seen()") };
}

const PARTS = "header > *, #friends, #warnings, #banner, #offer > *, #actions > *, aside";

const numberIn = async (page: Page, id: string) => Number(await page.locator(id).textContent());

test("before the page is built, the game says what to do", () => {
  expect(unbuilt).toContain("run `npm install` and `npm run build`");
});

test("its types check, its Go tests pass, and its two steps agree", async () => {
  await run(game.dir, "npm", "run", "check");
  expect(await run(game.dir, "go", "test", "./...")).toMatch(/^ok/);
  expect(await run(game.dir, "npm", "test")).toContain("1 passed");
});

test("a player joins at once, runs, dashes and fights, and a friend sees it", async () => {
  const url = await start();
  const page = await play(url, COUNT_INSTANCES, { viewport: { width: 400, height: 300 } });
  await page.getByText("Wave 1", { exact: true }).waitFor();
  await expect.poll(() => page.evaluate("mostInstances"), patiently).toBeGreaterThan(300);

  const { seen } = await befriend(url);
  await page.locator("#friends .bar").waitFor();
  expect((await seen()).enemies).toSatisfy((count: number) => count > 1000 && count < 5000);

  await page.keyboard.down("KeyA");
  await page.keyboard.press("Space");
  await expect.poll(async () => (await seen()).x, patiently).toBeLessThan(-3);
  await page.keyboard.up("KeyA");
  await page.keyboard.press("KeyE");
  await expect.poll(async () => (await seen()).nova, patiently).toBeLessThan(1);
  await expect.poll(() => numberIn(page, "#kills"), patiently).toBeGreaterThan(0);
  // A shader that does not compile is reported there.
  expect((await page.consoleMessages()).filter((message) => message.type() === "error").map(String)).toEqual([]);
});

test("a late wave ends the game, which can be played again", async () => {
  const page = await play(`${await start()}/?wave=12`);
  await page.getByText(/^You reached wave 12/).waitFor();
  expect(await layoutFaults(page, "#over")).toEqual([]);
  await page.getByRole("button", { name: "Play again" }).tap();
  await page.getByRole("dialog").waitFor({ state: "hidden" });
});

test("cards fit any screen, a double click takes one, Enter takes the next, and a fallen hero takes none", async () => {
  const url = await start();
  const page = await play(`${url}/?wave=calm`);
  const usable = page.locator('#offer [aria-disabled="false"]').last();
  await usable.waitFor();
  expect(await layoutFaults(page, PARTS)).toEqual([]);

  await page.evaluate(`{
    window.deals = 0;
    new MutationObserver(() => deals++).observe(document.querySelector("#offer button"), { childList: true });
  }`);
  // The second click arrives after the next cards. It bears its own time, so a slow machine cannot make it a late one.
  const mouse = await page.context().newCDPSession(page);
  const click = { ...(await centre(page, "#offer button")), button: "left", clickCount: 1 } as const;
  const began = Date.now() / 1000;
  for (const timestamp of [began, began + 0.15]) {
    await mouse.send("Input.dispatchMouseEvent", { type: "mousePressed", ...click, timestamp });
    await mouse.send("Input.dispatchMouseEvent", { type: "mouseReleased", ...click, timestamp });
    await page.waitForFunction("deals > 0");
  }
  await usable.waitFor();
  expect(await page.evaluate("deals")).toBe(1);

  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.waitForFunction("deals === 2");
  await usable.waitFor();

  const { friend } = await befriend(url);
  await page.getByText("You are down. A friend can raise you.").waitFor();
  expect(await usable.count()).toBe(0);
  expect(await layoutFaults(page, PARTS)).toEqual([]);
  await friend.close();
  await page.getByText("You are down. Waiting for a friend to come back.").waitFor();
});

test("a second finger leaves the steering alone", async () => {
  const url = await start();
  const page = await play(url);
  await page.getByText("Wave 1", { exact: true }).waitFor();
  const { seen } = await befriend(url);
  const from = await seen();
  const touch = await fingersOn(page);
  const [thumb, finger] = [
    { id: 0, x: 60, y: 300 },
    { id: 1, x: 250, y: 200 },
  ];
  await touch("touchStart", { ...thumb, x: 100 });
  await touch("touchMove", thumb);
  await touch("touchStart", thumb, finger);
  await touch("touchMove", thumb, { ...finger, y: 400 });
  await expect.poll(async () => (await seen()).x, patiently).toBeLessThan(from.x - 2);
  await touch("touchEnd", { ...finger, y: 400 });
  const { x, z } = await seen();
  expect(z).toBeCloseTo(from.z, 1);
  await expect.poll(async () => (await seen()).x, patiently).toBeLessThan(x - 3);
});

test("under a path prefix, a silent link takes the hero out of the fight, and a button leads back", async () => {
  const direct = await start();
  const [link, linked] = await openLink(direct);
  const url = await underPrefix(linked, "/play/horde");
  const page = await play("about:blank");
  await page.clock.install();
  await page.goto(`${url}?private&wave=3`);
  await page.waitForURL(`${url}?invite=*`);
  const address = page.url();
  const { seen } = await befriend(direct, { invite: new URL(address).searchParams.get("invite") });

  link.silence();
  await page.getByText(/^Connection/).waitFor();
  await expect.poll(async () => (await seen()).away, patiently).toBe(true);
  expect(await layoutFaults(page, PARTS)).toEqual([]);
  await outwait(page);
  await page.locator('#dash[aria-disabled="true"]').waitFor();
  link.mend();
  await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name: "Back to the room" }).tap()]);
  await page.getByText("Wave 3", { exact: true }).waitFor();
  expect(page.url()).toBe(address);
});

test("a page without WebGL, or whose invite was cut off, says so and takes no seat", async () => {
  const url = await start();
  const page = await play(url, "HTMLCanvasElement.prototype.getContext = () => null");
  await page.getByText("This game needs WebGL").waitFor();
  await (await play(`${url}/?invite=`)).getByText("That room was not found").waitFor();
  expect(await (await fetch(`${url}/umpire/rooms`)).json()).toEqual([]);
});

test("under umpire dev, an error in the bundled page is shown at its line, and the source map is not served", async () => {
  const fault = 'export const fault = (): void => {\n  throw new Error("no more light");\n};';
  await writeFile(join(game.dir, "web/fault.ts"), fault);
  await appendFile(
    join(game.dir, "web/main.ts"),
    '\nimport { fault } from "./fault";\naddEventListener("keydown", fault);',
  );
  const { url } = await serve(game.dir, game.umpire, "dev", "--addr", "0");
  const page = await openPage(browser, "about:blank", { viewport: { width: 400, height: 300 } });
  page.removeAllListeners("pageerror");
  await page.goto(url, { timeout: BUILD_PATIENCE });
  await page.getByText("Wave 1", { exact: true }).waitFor(patiently);
  await page.keyboard.press("KeyX");
  await page.getByRole("heading", { name: "web/fault.ts:2", exact: true }).waitFor(patiently);

  const [map] = await readdir(join(game.dir, "dist/page/.maps"));
  expect((await fetch(`${url}/.maps/${map}`)).status).toBe(404);
  await writeFile(join(game.dir, "web/fault.ts"), "\n\nconst = 1;");
  await page.locator("umpire-dev").getByText("web/fault.ts:3").waitFor(patiently);
});
