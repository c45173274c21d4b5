// Steps that are written in Go, from `umpire gen` to the page. The game is testdata/steps.
import { cp, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { BUILD_PATIENCE, checkout, newProject, type Project, run, serve } from "./command.ts";
import { launch, PATIENCE } from "./support.ts";

const FIXTURE = "internal/e2e/testdata/steps";
const RULES = "internal/rules/rules.go";
const OVERLAY = 'document.querySelector("umpire-status").dataset.state';
const slow = { timeout: BUILD_PATIENCE };

let browser: Browser;
let game: Project;
beforeAll(async () => {
  [browser, game] = await Promise.all([launch(), newProject()]);
  await Promise.all(["bot.go", "web/draw.js"].map((name) => rm(join(game.dir, name))));
  await cp(join(checkout, FIXTURE), game.dir, { recursive: true });
  for (const file of ["game.go", "game_test.go"]) {
    await game.edit(file, `github.com/umpire/umpire/${FIXTURE}`, "example/mygame");
  }
  await run(game.dir, game.umpire, "gen");
  await run(game.dir, "go", "test", "-vet=off");
  await run(game.dir, "go", "build", "-o", "game.exe");
});
afterAll(() => Promise.all([browser?.close(), game?.remove()]));

const start = () => serve(game.dir, "./game.exe", "-addr", "localhost:0");
const eventually = (page: Page, expression: string) =>
  expect.poll(() => page.evaluate(expression), { timeout: PATIENCE, interval: 20 });

/** Opens the page, which keeps its errors in `seen.errors`. */
async function open(url: string, prepare?: (page: Page) => Promise<unknown>): Promise<Page> {
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await prepare?.(page);
  await page.goto(url);
  return page;
}

async function modulePath(): Promise<string> {
  const names = (await readdir(join(game.dir, "web/gen/sdk"))).filter((name) => name.endsWith(".wasm"));
  expect(names).toHaveLength(1);
  return join(game.dir, "web/gen/sdk", names[0]);
}

test("the module is small and typed, and a test in Node can run it", slow, async () => {
  expect(gzipSync(await readFile(await modulePath())).length).toBeLessThan(1e6);
  await run(game.dir, join(checkout, "node_modules/.bin/tsc"));
  await writeFile(join(game.dir, "package.json"), '{ "type": "module" }');
  const script = `import { readFileSync } from "node:fs";
    import { steps, stepsReady } from "./web/gen/gems.js";
    import { firstDifference } from "./web/gen/sdk/testing.js";
    const replay = () => firstDifference(readFileSync("web/run.json", "utf8"), steps.run);
    try { replay(); } catch (error) { console.log(error.message); }
    await stepsReady;
    console.log(replay());`;
  expect(await run(game.dir, "node", "--input-type=module", "-e", script)).toMatch(/await stepsReady.*\nundefined\n$/);
});

test("the browser's steps give the server's results, bit for bit", async () => {
  const page = await open((await start()).url);
  const replay = (recording: string, step: string) =>
    page.evaluate(
      `stepsReady.then(() => fetch("${recording}.json")).then((r) => r.text()).then((text) => firstDifference(text, ${step}))`,
    );
  expect(await replay("run", "steps.run")).toBeUndefined();
  expect(await replay("pair", "steps.pair")).toBeUndefined();
  expect(await replay("hop", "steps.hop")).toBeUndefined();
  const withoutLevel = "(level, ...rest) => steps.run(new level.constructor(), ...rest)";
  expect(await replay("run", withoutLevel)).toMatchObject({ step: 0 });
});

test("a player joins while the module fails to load, and is predicted once it is in", async () => {
  let served = false;
  const page = await open((await start()).url, (page) =>
    page.route("**/*.wasm", (route) => (served ? route.continue() : route.fulfill({ status: 503 }))),
  );
  // A page from before a deploy fails so too, and is refused. Only one that is let in has a fault to report.
  await page.waitForResponse("**/*.wasm");
  expect(await page.evaluate("seen.errors")).toEqual([]);
  await page.evaluate(`enter({ options: { as: "runner" } }, 150, true)`);
  await eventually(page, OVERLAY).toBe("loading");
  await eventually(page, "seen.errors").toEqual([expect.stringMatching(/will try again.*503/)]);
  expect(await page.evaluate("mine().position.x")).toBe(0);
  served = true;
  await page.evaluate("stepsReady.then(() => keys.x = 1)");
  await eventually(page, "mine().position.x - mine().latest.position.x").toBeGreaterThan(0.3);
  await eventually(page, "mine().latest.position.x").toBeGreaterThan(7.5);
  expect(await page.evaluate("[mine().position.x < 8, seen.corrections, seen.errors.length]")).toEqual([true, 0, 1]);
  await eventually(page, OVERLAY).toBe("");
});

test("a controller moves what its owner may, in the room's level as that changes", async () => {
  const page = await open((await start()).url);
  await page.evaluate(`enter({ options: { as: "flyer" } }).then(() => {
    window.wall = room.level.add({ shape: { half: { x: 0.5, y: 9, z: 9 }, radius: 0 }, position: { x: 2.5, y: 0, z: 0 } });
    keys.x = 4;
  })`);
  const stopsBefore = async (x: number) => {
    await eventually(page, "mine().latest.position.x").toBeGreaterThan(x - 0.4);
    await eventually(page, "Math.abs(mine().control.position.x - mine().latest.position.x)").toBeLessThan(0.02);
    expect(await page.evaluate("mine().control.position.x")).toBeLessThanOrEqual(x);
  };
  await stopsBefore(2);
  await page.evaluate(
    "room.level.move(wall, { shape: { half: { x: 0.5, y: 9, z: 9 }, radius: 0 }, position: { x: 5.5, y: 0, z: 0 } })",
  );
  await stopsBefore(5);
  await page.evaluate("room.level.remove(wall)");
  await stopsBefore(8);
});

test("a player's touch moves the ball before the server has it, and its effect fires once", async () => {
  const { url } = await start();
  const [player, watcher] = [await open(url), await open(url)];
  await player.evaluate(`enter({ options: { as: "player" } }, 150)`);
  await watcher.evaluate("enter({ spectate: true })");
  await eventually(watcher, "ball()?.predicted?.ball").toBe(true);
  // The ball is a solid too. One that struck itself would be predicted to fly off.
  await eventually(player, "ball()?.predicted?.ball").toBe(true);
  expect(await player.evaluate("ball().position")).toMatchObject({ x: 3, y: expect.closeTo(0.5, 2), z: 0 });
  // It lets go as it touches, and notes both balls a little later.
  await player.evaluate(`stepsReady.then(() => {
    keys.x = 1;
    const stop = room.onEffect(() => {
      stop();
      keys.x = 0;
      window.touch = { predicted: ball().predicted.body.velocity.x, server: ball().latest.position.x };
    });
  })`);
  await eventually(player, "window.touch?.predicted").toBeGreaterThan(4);
  expect(await player.evaluate("touch.server")).toBeCloseTo(3, 1);
  await eventually(player, "ball().position.x - ball().latest.position.x").toBeGreaterThan(0.3);
  await eventually(watcher, "ball().position.x").toBeGreaterThan(6);
  const [a, b] = await player.evaluate<number[]>("[mine().id, ball().id]");
  for (const page of [player, watcher]) {
    const first = await page.evaluate("seen.effects.filter((effect) => effect.strength > 4 && effect.position.x < 4)");
    expect(first).toContainEqual(expect.objectContaining({ name: "touch", a, b }));
    expect(await page.evaluate("seen.effects.filter((effect) => Math.abs(effect.strength - 5) < 0.3).length")).toBe(1);
  }

  // After a resume it predicts again.
  await player.evaluate(`seen.sockets[0].dispatchEvent(new CloseEvent("close", { code: 1006 }))`);
  await eventually(player, "room.resumed && room.status").toBe("connected");
  await player.evaluate("keys.z = -1");
  await eventually(player, "mine().latest.position.z - mine().position.z").toBeGreaterThan(0.3);
  await eventually(watcher, "[...room.entities.values()].some((e) => e.position.z < -2 && e.owner > 0)").toBe(true);
  expect(await player.evaluate("seen.errors")).toEqual([]);
});

test("a panic is reported once with its Go stack, a crash restarts the module, and litter is collected", async () => {
  const page = await open((await start()).url, (page) =>
    page.addInitScript(`const { instantiate } = WebAssembly;
      WebAssembly.instantiate = async (...args) => (window.instance = await instantiate(...args))`),
  );
  await page.evaluate(`enter({ options: { as: "player" } }).then(() => stepsReady).then(() => {
    window.state = { position: { x: 0, y: 2, z: 0 }, velocity: { x: 0, y: 0, z: 0 } };
    window.fly = (fault) => steps.fly(room.level, state, { x: 1, fault }, 1);
  })`);
  expect(await page.evaluate(`[fly("panic"), fly("panic"), state.velocity.x, fly(""), state.position.x]`)).toEqual([
    false,
    false,
    0,
    true,
    1,
  ]);
  const line =
    (await readFile(join(game.dir, RULES), "utf8")).split("\n").findIndex((text) => text.includes("the fault")) + 1;
  expect(await page.evaluate("seen.errors.splice(0)")).toEqual([
    expect.stringMatching(new RegExp(`index out of range.*rules.Fly.*${RULES}:${line} `, "s")),
  ]);

  const logged = page.waitForEvent("console", (message) => message.text() === "hello from Go");
  await Promise.all([logged, page.evaluate(`fly("print")`)]);
  await page.evaluate(`for (let i = 0; i < 3000; i++) fly("litter")`); // 200 MB
  expect(await page.evaluate("instance.exports.memory.buffer.byteLength")).toBeLessThan(40e6);

  for (const [fault, words] of [
    ["recurse", "without end"],
    ["block", "deadlock"],
  ]) {
    expect(await page.evaluate(`fly("${fault}")`)).toBe(false);
    expect(await page.evaluate("seen.errors.splice(0)")).toEqual([expect.stringContaining(words)]);
    await eventually(page, `fly("")`).toBe(true);
  }
  await page.evaluate("keys.z = -1");
  await eventually(page, "mine().latest.position.z").toBeLessThan(-1);
});

test("a page that may not run WebAssembly, or is sent another module, is told so", async () => {
  const { url } = await start();
  const strict = await open(url, (page) =>
    page.route(url.replace(/\/?$/, "/"), async (route) =>
      route.fulfill({
        response: await route.fetch(),
        headers: { "Content-Security-Policy": "script-src 'self'" },
        contentType: "text/html",
      }),
    ),
  );
  const failure = "stepsReady.catch((error) => error.code + ': ' + error.message)";
  expect(await strict.evaluate(failure)).toMatch(/^steps: .*add 'wasm-unsafe-eval'/);

  const path = await modulePath();
  const hash = path.slice(-21, -5);
  const body = Buffer.from((await readFile(path, "latin1")).replaceAll(hash, "0".repeat(16)), "latin1");
  const swapped = await open(url, (page) => page.route("**/*.wasm", (route) => route.fulfill({ body })));
  expect(await swapped.evaluate(failure)).toMatch(/^steps: .*is not the module that this page was built with/);
  await swapped.evaluate("enter({}, 0, true)");
  await eventually(swapped, OVERLAY).toBe("unplayable");
});

test("a server whose step was edited refuses the page, until dev compiles it again", slow, async () => {
  await run(game.dir, game.umpire, "gen", "--check");
  const old = await modulePath();
  await game.edit("internal/rules/speed.txt", "5", "6");
  await expect(run(game.dir, game.umpire, "gen", "--check")).rejects.toThrow(/steps-\w+\.wasm is missing/);
  await run(game.dir, "go", "build", "-o", "game.exe");
  const stale = await open((await start()).url);
  await expect(stale.evaluate("enter({})")).rejects.toThrow(/steps are not the server's code.*umpire gen/);

  const dev = await serve(game.dir, game.umpire, "dev", "--addr", "localhost:0");
  const page = await open(dev.url);
  await page.evaluate("enter({}).then(() => stepsReady)");
  const path = await modulePath();
  expect(path).not.toBe(old);
  await page.evaluate(
    `steps.fly(room.level, { position: { x: 0, y: 0, z: 0 }, velocity: { x: 0, y: 0, z: 0 } }, { x: 0, fault: "panic" }, 1)`,
  );
  const cover = page.locator("umpire-dev").getByRole("alertdialog");
  await expect
    .poll(() => cover.innerText(), { timeout: PATIENCE })
    .toMatch(/rules\.go:\d+.*index out of range.*> .*the fault/s);

  const { mtimeMs } = await stat(path);
  await Promise.all([
    page.waitForEvent("load", { timeout: BUILD_PATIENCE }),
    game.edit("game.go", "MaxSpectators: 1", "MaxSpectators: 2"),
  ]);
  expect((await stat(await modulePath())).mtimeMs).toBe(mtimeMs);
});

test("a page draws a set as a bot does, from the same messages and inputs", slow, async () => {
  vi.stubEnv("CHROMIUM", process.env.CHROMIUM ?? "/usr/bin/chromium-headless-shell");
  const result = JSON.parse(await run(checkout, "node", "client/bench/replay.js", "--unpaced"));
  expect(result).toMatchObject({ members: 9, verified: true });
  expect(result.module_gzipped_bytes).toBeLessThan(1e6);
});
