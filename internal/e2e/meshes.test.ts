// A level with a mesh, in a page whose game has no steps of its own. The game is bench/hills.
import { cp, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { checkout, run } from "./command.ts";
import { launch, openPage, PATIENCE, type Server, startServer } from "./support.ts";

let browser: Browser;
let server: Server;
let site: string;
beforeAll(async () => {
  site = await mkdtemp(join(tmpdir(), "umpire-meshes-"));
  await cp(join(checkout, "bench/hills/web"), site, { recursive: true });
  await run(checkout, "go", "run", "./cmd/umpire", "gen", "bench/hills", "--out", join(site, "gen"));
  [browser, server] = await Promise.all([launch(), startServer("./bench/hills", ["-site", site])]);
});
afterAll(() => Promise.all([browser?.close(), server?.stop(), rm(site, { recursive: true })]));

const eventually = (page: Page, expression: string) =>
  expect.poll(() => page.evaluate(expression), { timeout: PATIENCE, interval: 20 });

test("queries and the controller give the server's bits, and a walk up the stairs is never corrected", async () => {
  const page = await openPage(browser, server.url);
  await page.evaluate("enter()");
  expect(await page.evaluate("samples().then(compare)")).toBe(1200);

  // The mesh, the room's solid and a collider of the page's own keep the ids that the page knows them by.
  const ids = await page.evaluate(`(() => {
    const shape = (radius) => ({ half: { x: 0, y: 0, z: 0 }, radius });
    const at = (y) => ({ x: 16, y, z: 16 });
    room.level.remove(room.level.add({ shape: shape(1), position: at(70) }));
    const own = room.level.add({ shape: shape(1), position: at(60) });
    const struck = [45, 55, 80].map((y) => room.level.ray(at(y), at(-9)).id);
    return { struck, own, all: room.level.overlap({ shape: shape(100), position: at(0) }) };
  })()`);
  const { struck, own, all } = ids as { struck: number[]; own: number; all: number[] };
  expect([struck[2], new Set(struck).size, new Set(all)]).toEqual([own, 3, new Set(struck)]);

  await eventually(page, "!!mine()?.predicted").toBe(true);
  await page.evaluate(`window.start = mine().latest.position.y;
    room.onStep(() => { keys.x = mine().predicted.position.x < 15.5 ? 1 : 0; })`);
  await eventually(page, "mine().latest.position.y - start").toBeCloseTo(1.8, 2);
  expect(await page.evaluate("seen")).toEqual({ corrections: 0, errors: [] });
});

test("a join waits for the module, so nothing walks through the mesh meanwhile", async () => {
  const page = await openPage(browser, "about:blank");
  let release = () => {};
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route("**/*.wasm", (route) => held.then(() => route.continue()));
  await page.goto(server.url);
  const fetched = page.waitForResponse((response) => response.url().includes("level="));
  await page.evaluate("void enter()");
  await (await fetched).finished();
  await page.evaluate("samples()");
  expect(await page.evaluate("typeof room")).toBe("undefined");
  release();
  await eventually(page, "window.mine?.()?.predicted?.airborne").toBe(false);
});

test("a page that cannot have the module is told why", async () => {
  const page = await openPage(browser, server.url);
  const joining =
    'import("/umpire/umpire.js").then((sdk) => sdk.join({ type: "hills" })).catch((error) => error.message)';
  expect(await page.evaluate(joining)).toMatch(/has a mesh.*umpire gen/);
});
