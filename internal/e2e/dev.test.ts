import { readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { BUILD_PATIENCE, newProject, type Project, run, serve } from "./command.ts";
import { layoutFaults } from "./layout.ts";
import { launch, openPage, PATIENCE } from "./support.ts";

let browser: Browser;
let game: Project;
beforeAll(async () => {
  [browser, game] = await Promise.all([launch(), newProject()]);
});
afterAll(() => Promise.all([browser?.close(), game?.remove()]));

const write = (name: string, text: string) => writeFile(join(game.dir, name), text);
const coverOf = (page: Page) => page.locator("umpire-dev").getByRole("alertdialog");

// A room panics where its filter says. The framework notices each fault, so its frames are the innermost.
const FAULTS = `package main

import ("context"; "time"; "github.com/umpire/umpire/game"; "github.com/umpire/umpire/systems")

var poke = game.NewRequest[struct{}, int32]("poke")

func init() {
	gems.Schema = append(gems.Schema, poke)
	gems.Setup = func(r *game.Room) {
		setup(r)
		switch nobody := (game.Refusal{}); r.Metadata("fault") {
		case "setup": r.Refuse(nobody)
		case "system": r.AddSystem("faulty", systems.Gameplay, func(r *game.Room) { r.Refuse(nobody) })
		case "handler": poke.Handle(r, func(*game.Call, struct{}) (int32, error) { r.Refuse(nobody); return 0, nil })
		case "timer": r.After(time.Millisecond, func() { r.Refuse(nobody) })
		case "go": r.Go(func(context.Context) func() { _ = nobody.Player.Entity(); return nil })
		case "text": r.OnJoin(func(p *game.Player) { panic(p.Options["text"]) })
		}
	}
}`;
const FORGERY = "<img src=x>\nThe fault is at forged.go:1";

/** Joins a room that panics, and returns all that the page learns of it. */
const provoke = (page: Page, fault: string) =>
  page.evaluate<string>(`import("./gen/gems.js")
    .then(({ join }) => join({ filter: { fault: "${fault}" }, options: { text: ${JSON.stringify(FORGERY)} } }))
    .then((room) => room.self.call("poke", {}).catch(() => {}).then(() => new Promise((_, reject) =>
      room.error ? reject(room.error) : room.onStatus(() => room.error && reject(room.error)))))
    .catch((error) => error.code + ": " + error.message)`);

// Each has its fault on its second line.
const SCRIPTS = {
  syntax: ["const fine = 1;\nconst = 2;", "SyntaxError"],
  exports: ['\nimport { nothing } from "./gen/gems.js";', "'nothing'"],
  thrown: ['function act() {\n  throw new Error("<img src=x>");\n}\nsetTimeout(act);', "Error: <img src=x>"],
  rejected: ["(async () => {\n  (await null).score;\n})();", "TypeError"],
  sdk: ['import { join } from "./gen/gems.js";\n(await join()).predict("nothing");', "nothing"],
};

test("dev covers a page with a panic or an error of its own, at the author's line", {
  timeout: BUILD_PATIENCE,
}, async () => {
  await write("faults.go", FAULTS);
  const load = (name: string) => `<!doctype html><script type="module" src="${name}.js"></script>`;
  for (const [name, [script]] of Object.entries(SCRIPTS)) {
    await write(`web/${name}.js`, script);
    await write(`web/${name}.html`, load(name));
  }
  await write("web/inline.html", "<!doctype html>\n<p>\n<script>missing()</script>");
  await write("web/lost.html", load("nowhere"));
  await write(
    "web/blank.html",
    '<!doctype html><meta name="viewport" content="width=device-width"><dialog>Over</dialog>',
  );
  const dev = await serve(game.dir, game.umpire, "dev", "--addr", "0");
  const page = await openPage(browser, "about:blank", { viewport: { width: 320, height: 568 }, hasTouch: true });
  page.removeAllListeners("pageerror");
  await page.goto(`${dev.url}/blank.html`, { timeout: BUILD_PATIENCE });
  const cover = coverOf(page);
  expect(await page.evaluate(() => document.compatMode)).toBe("CSS1Compat");

  for (const fault of ["setup", "system", "handler", "timer", "go", "text"]) {
    const line = FAULTS.split("\n").findIndex((text) => text.includes(`case "${fault}"`)) + 1;
    await provoke(page, fault);
    await cover.getByRole("heading", { name: `faults.go:${line}`, exact: true }).waitFor();
    expect(await cover.locator("#excerpt").textContent()).toMatch(new RegExp(`^> +${line} .*case "${fault}"`, "m"));
    if (fault === "text") break;
    await page.keyboard.press("Escape");
    await cover.waitFor({ state: "hidden" });
  }
  expect(await cover.locator("#message").textContent()).toBe(FORGERY);
  expect(dev.output()).toMatch(/the room panicked.*forged\.go:1"\n\tmain\.\S+\n\t\t\S*faults\.go:\d+\n/);
  expect(dev.output()).not.toMatch(/^The fault is at forged/m);
  await page.evaluate(() => document.querySelector("dialog")?.showModal());
  await page.screenshot({ path: join(tmpdir(), "umpire-dev-panic.png") });
  expect(await layoutFaults(page, "umpire-dev button", { controls: "umpire-dev button" })).toEqual([]);
  await cover.getByRole("button", { name: "Close" }).tap();
  await cover.waitFor({ state: "hidden" });

  for (const [name, [, message]] of Object.entries(SCRIPTS)) {
    await page.goto(`${dev.url}/${name}.html`);
    await cover.waitFor();
    expect(await cover.locator("#place").textContent(), name).toBe(`web/${name}.js:2`);
    expect(await cover.locator("#message").textContent()).toContain(message);
    expect(await page.locator("img").count()).toBe(0);
  }
  await page.goto(`${dev.url}/inline.html`);
  await cover.getByRole("heading", { name: "web/inline.html:3" }).waitFor();
  await page.goto(`${dev.url}/lost.html`);
  await cover.getByText(/Cannot load \S+nowhere\.js/).waitFor();
  await dev.stop();

  // The same game, as it is shipped.
  const shipped = await serve(game.dir, "go", "run", ".", "-addr", "localhost:0");
  await page.goto(`${shipped.url}/blank.html`);
  expect(await provoke(page, "text")).toBe("room-failed: the room hit a fault and had to close");
  expect(await page.locator("script, umpire-dev").count()).toBe(0);
  expect((await fetch(`${shipped.url}/.umpire/dev.js`)).status).toBe(404);
  await expect.poll(shipped.output).toMatch(/forged\.go:1"\n\tmain\.\S+\n\t\t\S*faults\.go:\d+\n/);
  await rm(join(game.dir, "faults.go"));
});

// A front end's build, which rewrites its output in place each time.
const BUILD = `import { readFileSync, writeFileSync } from "node:fs";
writeFileSync("web/built.txt", readFileSync("web/gen/gems.d.ts"));`;

// The game notes its own id and that of a child that it forgets.
const STRAY = `package main

import ("fmt"; "os"; "os/exec"; "github.com/umpire/umpire/game")

func init() {
	gems.Setup = func(r *game.Room) {
		stray := exec.Command("sleep", "600")
		if stray.Start() == nil {
			os.WriteFile(".pids", fmt.Append(nil, os.Getpid(), stray.Process.Pid), 0o666)
		}
		setup(r)
	}
}`;

test("dev shows errors, rebuilds, reloads, delays sockets and cleans up", { timeout: 3 * BUILD_PATIENCE }, async () => {
  await write("package.json", `{ "scripts": { "build": "node build.mjs" } }`);
  await write("build.mjs", BUILD);
  await write("stray.go", STRAY);
  const markup = 'Goal: "<img src=x>"';
  await game.edit("game.go", "Goal: 20", markup);

  const dev = await serve(game.dir, game.umpire, "dev", "--addr", "0", "--link", "mobile");
  await expect.poll(dev.output, { timeout: BUILD_PATIENCE }).toMatch(/game\.go:\d+:\d+: cannot use "<img src=x>"/);
  const page = await openPage(browser, dev.url);
  page.setDefaultTimeout(BUILD_PATIENCE);
  const error = coverOf(page);
  await error.getByText('cannot use "<img src=x>"').waitFor();
  expect(await page.locator("img").count()).toBe(0);

  // Only a regenerated client can join after this change of schema.
  await game.edit("game.go", "Hue uint16", "Hue, Size uint16");
  await game.edit("game.go", markup, "Goal: 777");
  await page.getByText("You: 0 / 777").waitFor();
  expect(await (await fetch(`${dev.url}/built.txt`)).text()).toContain("size: number");
  const inspector = /Inspector at (\S+)/.exec(dev.output())?.[1];
  expect((await fetch(`${inspector}/api/server`)).status).toBe(200);

  const inspecting = await openPage(browser, inspector as string);
  const inspected = () => inspecting.locator("#room:visible:not(.stale) #room-name").textContent();
  const firstRoom = await inspected();

  // A failed build leaves the old game running.
  await write("build.mjs", `throw new Error("no page today")`);
  await error.getByText("no page today").waitFor();
  const loaded = JSON.parse(await run(game.dir, game.umpire, "load", dev.url, "-n", "2", "-d", "2s", "--json"));
  expect(loaded).toMatchObject({ joined: 2, errors: [] });
  expect(loaded.latencyMs.p50).toBeGreaterThanOrEqual(150);

  const pids = async () => (await readFile(join(game.dir, ".pids"), "utf8")).split(" ");
  const started = await pids();
  await game.edit("web/index.html", "Move with", "Run with");
  await write("build.mjs", BUILD);
  await page.getByText("Run with").waitFor();
  await page.getByText("You: 0 / 777").waitFor();
  expect(await error.count()).toBe(0);
  await expect.poll(inspected, { timeout: PATIENCE }).not.toBe(firstRoom);
  await inspecting.getByRole("alert").waitFor({ state: "hidden" });
  await inspecting.close();

  const [server, stray] = await pids();
  process.kill(Number(server), "SIGQUIT");
  await error.getByText("The game stopped").waitFor();

  await game.edit("web/index.html", "Run with", "Walk with");
  await page.getByText("Walk with").waitFor();
  await page.getByText("You: 0 / 777").waitFor();
  started.push(server, stray, ...(await pids()));
  expect(await dev.stop()).toBe(0);
  // ps fails if it finds none. One that has ended and awaits its new parent is in the state Z.
  const states = () => run(game.dir, "ps", "-o", "state=", "-p", started.join()).catch((failure) => failure.stdout);
  await expect.poll(states, { timeout: PATIENCE }).toMatch(/^[Z\s]*$/);
  expect(new Set(started).size).toBe(6);
});
