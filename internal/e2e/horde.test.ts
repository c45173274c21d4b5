// The horde template as a new user meets it: made, installed, checked, built into one binary and played.
import { appendFile, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { BUILD_PATIENCE, newProject, type Project, run, serve } from "./command.ts";
import { launch, openPage, PATIENCE } from "./support.ts";

vi.setConfig({ testTimeout: BUILD_PATIENCE, hookTimeout: 2 * BUILD_PATIENCE });
const patiently = { timeout: 2 * PATIENCE }; // WebGL is drawn in software

let browser: Browser;
let game: Project;
let unbuilt: string;
beforeAll(async () => {
  [browser, game] = await Promise.all([launch(), newProject("--template", "horde")]);
  unbuilt = await run(game.dir, "go", "run", ".", "-addr", "localhost:0").catch((error) => error.stderr);
  await run(game.dir, "npm", "install", "--no-audit", "--prefer-offline");
  await run(game.dir, "npm", "run", "build");
  await run(game.dir, "go", "build", "-o", "horde");
  await rm(join(game.dir, "dist/page"), { recursive: true }); // the binary must need no file
});
afterAll(() => Promise.all([browser?.close(), game?.remove()]));

/** Starts the binary and opens its page, which keeps in `mostInstances` its largest instanced draw. */
async function play(query = "") {
  const { url } = await serve(game.dir, "./horde", "-addr", "localhost:0");
  const page = await openPage(browser, "about:blank", { viewport: { width: 400, height: 300 } });
  const errors: string[] = []; // where a shader that does not compile is reported
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.setDefaultTimeout(patiently.timeout);
  await page.addInitScript(`{
    const gl = WebGL2RenderingContext.prototype, draw = gl.drawArraysInstanced;
    window.mostInstances = 0;
    gl.drawArraysInstanced = function (...args) {
      mostInstances = Math.max(mostInstances, args[3]);
      draw.apply(this, args);
    };
  }`);
  await page.goto(`${url}/${query}`);
  return { url, page, errors };
}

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
  const { url, page, errors } = await play();
  await page.getByText("Wave 1", { exact: true }).waitFor();
  await expect.poll(() => page.evaluate("mostInstances"), patiently).toBeGreaterThan(300);

  // The friend draws nothing, and reports what the server sends.
  const friend = await openPage(browser, `${url}/healthz`);
  await friend.evaluate(`import("/umpire/umpire.js").then(async ({ join }) => {
    const room = await join();
    const having = (name) => [...room.entities.values()].filter((entity) => entity.has(name));
    const first = having("hero").find((hero) => hero.owner !== room.me.id);
    window.seen = () => ({ x: first.latest.position.x, novaAt: first.get("hero").novaAt, enemies: having("enemy").length });
  })`);
  const seen = () => friend.evaluate<{ x: number; novaAt: number; enemies: number }>("seen()");
  await page.locator("#friends .bar").waitFor();
  expect((await seen()).enemies).toSatisfy((count: number) => count > 1000 && count < 5000);

  await page.keyboard.down("KeyA");
  await page.keyboard.press("Space");
  await expect.poll(async () => (await seen()).x, patiently).toBeLessThan(-3);
  await page.keyboard.up("KeyA");
  await page.keyboard.press("KeyE");
  await expect.poll(async () => (await seen()).novaAt, patiently).toBeGreaterThan(0);
  await expect.poll(() => numberIn(page, "#kills"), patiently).toBeGreaterThan(0);
  expect(errors).toEqual([]);
});

test("a late wave ends the game, which can be played again", async () => {
  const { page, errors } = await play("?wave=12");
  await page.getByText(/^You reached wave 12/).waitFor();
  await page.getByRole("button", { name: "Play again" }).click();
  await page.getByRole("dialog").waitFor({ state: "hidden" });
  expect(errors).toEqual([]);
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
