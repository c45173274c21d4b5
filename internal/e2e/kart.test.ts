// The kart template as a new user meets it: made, installed, checked, and played under `umpire dev` over wifi.
import { copyFile, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Browser, BrowserContextOptions, Route } from "playwright-core";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { Resolution } from "../../cmd/umpire/templates/kart/web/view/resolution.ts";
import { BUILD_PATIENCE, newInstalledProject, type Project, run, serve } from "./command.ts";
import { centre, fingersOn, layoutFaults, PHONE } from "./layout.ts";
import { DRAW_NOTHING, launch, openPage, PATIENCE } from "./support.ts";

vi.setConfig({ testTimeout: 2 * BUILD_PATIENCE, hookTimeout: 2 * BUILD_PATIENCE });
const patiently = { timeout: PATIENCE };

let browser: Browser;
let game: Project;
beforeAll(async () => {
  [browser, game] = await Promise.all([launch(), newInstalledProject("kart")]);
  // The bots stand still, and the first goal wins.
  await copyFile(new URL("testdata/kart-scene.go.txt", import.meta.url), join(game.dir, "scene.go"));
  await game.edit("match.go", "Setup: setup", "Setup: stage");
  await game.edit("match.go", "arena.KickOff(", "lineUp(p, ");
  await game.edit("match.go", "rules.Chase(", "parked(");
  await game.edit("match.go", "Left: playTime", "Left: playTime, Extra: true");
  await game.edit("party.go", "8 * time.Second", "time.Second");
});
afterAll(() => Promise.all([browser?.close(), game?.remove()]));

test("its script writes the arena that it ships with", async () => {
  const arena = () => readFile(join(game.dir, "arena/arena.gltf"), "utf8");
  const shipped = await arena();
  await run(game.dir, "node", "arena/build.mjs");
  expect((await arena()) === shipped).toBe(true); // a diff of it would be unreadable
});

/** Chromium cannot emulate a gamepad, so the page is given one whose buttons the test sets. */
const GAMEPAD = `{
  const buttons = Array.from({ length: 17 }, () => ({ value: 0, get pressed() { return this.value > 0 } }));
  window.pad = { mapping: "standard", axes: [0.1, 0, 0, 0], buttons };
  navigator.getGamepads = () => [null, pad];
}`;

/** Counts the ball's sounds, which are the only sine waves. */
const COUNT_THUDS = `{
  const start = OscillatorNode.prototype.start;
  window.thuds = 0;
  OscillatorNode.prototype.start = function (when) {
    if (this.type === "sine") thuds++;
    start.call(this, when);
  };
}`;

async function play(url: string, options: BrowserContextOptions, ...scripts: string[]) {
  const page = await openPage(browser, "about:blank", { ...options, deviceScaleFactor: 0.1 });
  for (const script of scripts) await page.context().addInitScript(script);
  await page.goto(url, { timeout: BUILD_PATIENCE });
  return page;
}

const HUD = "header, #banner, aside, #actions > *, #results";

test("its page's types check", () => run(game.dir, "npm", "run", "check"));

test("its pixel ratio falls on slow frames, recovers, and does not pump", () => {
  const resolution = new Resolution();
  let ratio = 2;
  /** Returns how often the ratio changed, on a machine whose frames are slow above some ratio. */
  function draw(seconds: number, limit: number) {
    let changes = 0;
    for (let left = seconds; left > 0; ) {
      const dt = ratio > limit ? 0.1 : 1 / 30;
      const next = resolution.next(dt, 2);
      if (next !== ratio) changes++;
      ratio = next;
      left -= dt;
    }
    return changes;
  }
  draw(10, 0);
  expect(ratio).toBeCloseTo(0.47);
  draw(25, 2);
  expect(ratio).toBe(2);
  draw(120, 1.5);
  expect(draw(130, 1.5)).toBe(4); // one try a minute
});

test("two friends form a party, drive by touch, gamepad and keys over wifi, score, and reach the leaderboard", async () => {
  const server = await serve(game.dir, game.umpire, "dev", "--addr", "0", "--link", "wifi");
  /** Bob's kart on the server. It lines up facing +Z. */
  function bobsKart(): { x: number; z: number; boost: number } {
    return JSON.parse([...server.output().matchAll(/scene: (\{.*\})/g)].at(-1)?.[1] ?? "{}");
  }

  const ann = await play(server.url, { viewport: { width: 640, height: 400 } }, COUNT_THUDS, GAMEPAD);
  await ann.getByLabel("Your name").fill("<b>Ann</b>");
  await ann.keyboard.press("Tab");
  let bob = await play(server.url, PHONE, DRAW_NOTHING, GAMEPAD);
  await bob.getByLabel("A friend's code").fill(await ann.locator("#code").innerText());
  const download = new Promise<Route>((held) => void bob.route("**/*.wasm", held, { times: 1 }));
  await bob.getByRole("button", { name: "Join" }).tap();
  await bob.locator("#members").getByText("<b>Ann</b>").waitFor();
  await bob.getByLabel("Your name").fill("Bob");
  await bob.keyboard.press("Tab");
  await ann.locator("#members").getByText("Bob").waitFor();
  expect(await layoutFaults(bob, "#none")).toEqual([]);

  // No search starts until each of their pages has the step's module.
  await ann.getByText("Waiting for your friend's game to load.").waitFor();
  expect(await ann.locator("#find").isDisabled()).toBe(true);
  await (await download).continue();
  await ann.locator("#find:enabled").waitFor();
  expect(await bob.locator("#find").isDisabled()).toBe(true);

  await ann.evaluate("pad.buttons[9].value = 1"); // Start
  await bob.locator("#tags").getByText("<b>Ann</b>").waitFor({ state: "attached" });
  expect(await layoutFaults(bob, HUD)).toEqual([]);

  // A closed tab finds its match.
  const [phone, address] = [bob.context(), bob.url()];
  await bob.close();
  bob = await phone.newPage();
  await bob.goto(address);
  await bob.locator("#match").waitFor();
  await bob.locator("#banner:empty").waitFor({ state: "attached" });

  const start = bobsKart();
  await bob.evaluate("pad.buttons[6].value = 0.5"); // the left trigger, with the stick in its dead zone
  await expect.poll(() => bobsKart().z, patiently).toBeLessThan(start.z - 2);
  await bob.evaluate("pad.buttons[6].value = 0");
  expect(bobsKart().x).toBe(start.x);

  // He turns right, which is -X and away from the ball, while a second finger boosts.
  const touch = await fingersOn(bob);
  const thumb = { id: 0, x: 120, y: 400 };
  await touch("touchStart", { ...thumb, x: 110 });
  await touch("touchMove", thumb);
  await touch("touchStart", thumb, { id: 1, ...(await centre(bob, "#boost")) });
  await expect.poll(bobsKart, patiently).toSatisfy((kart) => kart.x < start.x - 1 && kart.boost < 0.9);
  // His gauge shows the state that the step's module predicts.
  await bob.waitForFunction('parseFloat(document.getElementById("boost").style.getPropertyValue("--tank")) < 1');
  await touch("touchEnd");

  await ann.keyboard.down("KeyW");
  await ann.getByText("Blue scores!").waitFor();
  await ann.keyboard.up("KeyW");
  await ann.getByText("You win").waitFor();
  expect(await ann.locator("header b").allTextContents()).toEqual(["1", "0"]);
  expect(await ann.locator("#lineup .me").innerText()).toMatch(/^<b>Ann<\/b>\s+1000 \(no change\)$/);
  expect(await ann.locator("#lineup .team2 bdi").allTextContents()).toEqual(["Bot", "Bot"]);
  expect(await layoutFaults(bob, HUD)).toEqual([]);

  // The page steps each tick several times. A wrong guess may add a bounce, but a replay must not.
  const bounces = server.output().split("scene: bounce").length - 1;
  expect(await ann.evaluate("thuds")).toSatisfy((thuds: number) => Math.abs(thuds - bounces) < bounces / 2);

  await ann.locator("#leaders").getByText("<b>Ann</b>").waitFor();
  await ann.locator("#members").getByText("Bob").waitFor();
  // A shader that does not compile, or a step that does not load, is reported there.
  const errors = (await ann.consoleMessages()).filter((message) => message.type() === "error");
  expect(errors.map((message) => `${message.text()} ${message.location().url}`)).toEqual([]);
});
