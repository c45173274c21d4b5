// The default template as a new user meets it, and the SDK's npm package against its server.
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Browser, Locator } from "playwright-core";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { BUILD_PATIENCE, checkout, newProject, type Project, run, serve } from "./command.ts";
import { layoutFaults } from "./layout.ts";
import { openLink, underPrefix } from "./proxy.ts";
import { launch, openPage, PATIENCE } from "./support.ts";

vi.setConfig({ testTimeout: BUILD_PATIENCE });

let browser: Browser;
let game: Project;
beforeAll(async () => {
  [browser, game] = await Promise.all([launch(), newProject()]);
});
afterAll(() => Promise.all([browser?.close(), game?.remove()]));

const goRun = () => serve(game.dir, "go", "run", ".", "-addr", "localhost:0");

type Box = Record<"x" | "y" | "width" | "height", number>;
const boxes = (all: Locator): Promise<Box[]> =>
  all.evaluateAll((elements) => elements.map((element) => element.getBoundingClientRect().toJSON()));
const overlap = (a: Box, b: Box) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

test("a player steers by keys and by pointer, and another sees the score", async () => {
  const { url } = await goRun();
  const ann = await openPage(browser, url);
  await ann.getByText(/^Bot: \d+ \/ 20/).waitFor();
  const bob = await openPage(browser, url);
  await ann.getByText("Bot").waitFor({ state: "detached" });

  // A third client reports what the server has. It follows the runner that joined first.
  await bob.evaluate(`import("./gen/gems.js").then(async ({ join }) => {
    const room = await join({ resume: false });
    const ann = [...room.players.values()].find((player) => player.get("name") === "Player 1");
    const having = (name) => [...room.entities.values()].filter((entity) => entity.has(name));
    window.seen = () => ({
      at: having("runner").find((runner) => runner.owner === ann.id).latest.position,
      gem: having("gem")[0].latest.position,
      score: ann.get("score") ?? 0,
    });
  })`);
  type Place = { x: number; z: number };
  const seen = () => bob.evaluate<{ at: Place; gem: Place; score: number }>("seen()");
  const patiently = { timeout: PATIENCE };

  await ann.keyboard.down("ArrowRight");
  await expect.poll(async () => (await seen()).at.x, patiently).toBeCloseTo(10, 1);
  await ann.keyboard.up("ArrowRight");

  const { gem, score } = await seen();
  const pixelsPerMetre = (600 - 100) / 22;
  await ann.mouse.move(400 + gem.x * pixelsPerMetre, 300 + gem.z * pixelsPerMetre);
  await ann.mouse.down();
  await expect.poll(async () => (await seen()).score, patiently).toBeGreaterThan(score);
  await ann.getByText(/^You: [1-9]/).waitFor();
  await bob.getByText(/^Player 1: [1-9]/).waitFor();
});

test("on a phone under a path prefix, a tap takes a gem and a silent link is told", async () => {
  const [link, url] = await openLink((await goRun()).url);
  const viewport = { width: 320, height: 568 };
  const page = await openPage(browser, await underPrefix(url, "/games/gems"), {
    viewport,
    hasTouch: true,
    isMobile: true,
  });
  await page.getByText(/^You: 0/).waitFor();
  // Seven more fill the room, and stand still.
  await page.evaluate(`import("./gen/gems.js").then(async ({ join }) => {
    [window.other] = await Promise.all(Array.from({ length: 7 }, () => join({ resume: false })));
  })`);
  await page.locator("#scores li").nth(7).waitFor();
  await page.getByText("Bot").waitFor({ state: "detached" });

  const gem = await page.evaluate<{ x: number; z: number }>(
    `({ ...[...other.entities.values()].find((entity) => entity.has("gem")).latest.position })`,
  );
  await page.touchscreen.tap(160 + (gem.x * 320) / 22, 284 + (gem.z * 320) / 22);
  await page.getByText(/^You: [1-9]/).waitFor();

  link.silence();
  const warning = page.locator("umpire-status [part~=warning]");
  await warning.waitFor();
  for (const size of [viewport, { width: 568, height: 320 }]) {
    await page.setViewportSize(size);
    const side = Math.min(size.width, size.height - 100);
    const field = { x: (size.width - side) / 2, y: (size.height - side) / 2, width: side, height: side };
    const [pill, rows] = await Promise.all([boxes(warning), boxes(page.locator("#scores li"))]);
    expect(rows).toHaveLength(8);
    expect(rows.filter((row) => [field, ...pill].some((other) => overlap(row, other)))).toEqual([]);
  }
  expect(await layoutFaults(page, "canvas", { controls: "canvas" })).toEqual([]);
  link.mend();
  await warning.waitFor({ state: "hidden" });
});

test("an open page waits out a deploy, and comes back in the new version", async () => {
  const old = await goRun();
  const page = await openPage(browser, old.url);
  let loads = 0;
  page.on("request", (request) => request.isNavigationRequest() && loads++);
  await page.getByText(/^You: \d+/).waitFor();
  await old.stop();
  await page.getByText("The server is restarting").waitFor();

  await game.edit("web/index.html", "<title>mygame", "<title>deployed");
  await serve(game.dir, "go", "run", ".", "-addr", new URL(old.url).host);
  await expect.poll(() => page.title(), { timeout: PATIENCE }).toBe("deployed");
  await page.getByText(/^You: \d+/).waitFor();
  expect([loads, await page.textContent("#banner")]).toEqual([1, ""]);
});

test("the packed SDK has types, and joins from a script tag and under Vite", async () => {
  const site = join(game.dir, "../site");
  await mkdir(site);
  const write = (name: string, text: string) => writeFile(join(site, name), text);
  const tool = (name: string, ...args: string[]) => run(site, join(checkout, "node_modules/.bin", name), ...args);
  const playing = `const room = await join();\ndocument.title = "joined " + room.type;`;
  await write("package.json", `{ "type": "module" }`);
  await write("index.html", `<script type="module" src="./main.ts"></script>`);
  await write("main.ts", `import { join } from "umpire-client";\n${playing}\n// @ts-expect-error\nroom.nothing;`);
  const archive = (await run(site, "npm", "pack", "--silent", join(checkout, "client"))).trim();
  await run(site, "npm", "install", "--offline", "--no-audit", `./${archive}`);
  await tool("tsc", "--noEmit", "--strict", "--module", "nodenext", "main.ts");
  await tool("vite", "build", "--base", "./", "--outDir", join(game.dir, "web/vite"));
  await run(site, "cp", "node_modules/umpire-client/dist/umpire.js", join(game.dir, "web/packed.js"));
  await writeFile(
    join(game.dir, "web/plain.html"),
    `<script type="module">import { join } from "./packed.js";\n${playing}</script>`,
  );

  const { url } = await goRun();
  for (const path of ["/plain.html", "/vite/"]) {
    const page = await openPage(browser, url + path);
    await expect.poll(() => page.title(), { timeout: PATIENCE }).toBe("joined gems");
  }
});

test("a page that was generated for an older schema reloads once, and then says so", async () => {
  await game.edit("game.go", "Hue uint16", "Hue, Size uint16");
  const { url } = await goRun();
  const page = await browser.newPage();
  let loads = 0;
  page.on("request", (request) => request.isNavigationRequest() && loads++);
  await page.goto(url, { waitUntil: "commit" });
  await page.getByText("reloading did not help").waitFor({ timeout: PATIENCE });
  expect(loads).toBe(2);
  const code = await page.evaluate(`import("./gen/gems.js").then(({ join }) => join()).catch((error) => error.code)`);
  expect(code).toBe("incompatible");
  await page.close();
});
