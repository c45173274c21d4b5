// The example game's "watch the last round", in Chromium.
import type { Browser, Frame } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { idOf, poll } from "./paint-page.ts";
import { launch, openPage, type Server, startServer } from "./support.ts";

let browser: Browser;
let server: Server;

beforeAll(async () => {
  const flags = ["-addr", "127.0.0.1:0", "-fill", "2", "-warmup", "0.5s", "-round", "1s"];
  [browser, server] = await Promise.all([launch(), startServer("./example_game", flags)]);
});

afterAll(() => Promise.all([browser?.close(), server?.stop()]));

test("a player watches the last round, seeks, looks through their own eyes and comes back to their seat", async () => {
  const page = await openPage(browser, server.url, { viewport: { width: 660, height: 400 }, deviceScaleFactor: 0.5 });
  await page.waitForFunction("!!window.paint");
  const me = await idOf(page);
  await page.click("#show-leaders");
  await page.click("#leaders .watch");
  const cinema = (await (await page.waitForSelector("#cinema iframe")).contentFrame()) as Frame;
  const read = (what: string) => cinema.evaluate(`(({ room, player }) => ${what})(window.paint)`);

  await cinema.waitForFunction("!!window.paint");
  await cinema.evaluate("paint.room.replay.paused = true");
  expect(await read("room.replay.duration")).toBeCloseTo(4, 0);
  await cinema.getByLabel("Time").press("End");
  await poll(() => read("room.self.get('match').phase")).toBe("round");
  await cinema.getByLabel("Time").press("Home");
  await poll(() => read("room.self.get('match').phase")).toBe("countdown");

  await cinema.getByLabel("Point of view").selectOption({ label: await page.inputValue("#name") });
  await poll(() => read("[room.me.id, player.body?.owner, !!player.body?.control]")).toEqual([me, me, false]);
  await cinema.getByLabel("Speed").selectOption("8×");
  await cinema.getByRole("button", { name: "Play" }).click();
  await poll(() => read("room.replay.paused && room.replay.currentTime === room.replay.duration")).toBe(true);

  await cinema.click("#leave-replay");
  await page.waitForSelector("#cinema iframe", { state: "detached" });
  expect(await page.evaluate("[paint.room.status, paint.room.me.id]")).toEqual(["connected", me]);
});
