// The example game's "watch the last round", in Chromium.
import type { Frame } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { idOf, open, poll } from "./paint-page.ts";
import { launch, startServer } from "./support.ts";

test("a player watches the last round, seeks, looks through their own eyes and comes back to their seat", async () => {
  const flags = ["-addr", "127.0.0.1:0", "-fill", "2", "-warmup", "1s", "-round", "1s"];
  const [browser, server] = await Promise.all([launch(), startServer("./example_game", flags)]);
  onTestFinished(async () => void (await Promise.all([browser.close(), server.stop()])));
  const page = await open(browser, server.url);
  const me = await idOf(page);
  await page.click("#show-leaders");
  await page.click("#leaders .watch");
  const cinema = (await (await page.waitForSelector("#cinema iframe")).contentFrame()) as Frame;
  const read = (what: string) => cinema.evaluate(`(({ room, player }) => ${what})(window.paint)`);

  await cinema.getByLabel("Pause").click();
  expect(await read("room.replay.duration")).toBeCloseTo(4, 0);
  await cinema.getByLabel("Time").press("End");
  await poll(() => read("room.self.get('match').phase")).toBe("round");
  await cinema.getByLabel("Time").press("Home");
  await poll(() => read("room.self.get('match').phase")).toBe("countdown");

  await cinema.getByLabel("Point of view").selectOption({ label: await page.inputValue("#name") });
  await poll(() => read("[room.me.id, player.body?.owner, !!player.body?.control]")).toEqual([me, me, false]);
  await cinema.getByLabel("Speed").selectOption("8×");
  await cinema.getByLabel("Play").click();
  await poll(() => read("room.replay.paused && room.replay.currentTime === room.replay.duration")).toBe(true);

  await cinema.click("#leave-replay");
  await page.waitForSelector("#cinema iframe", { state: "detached" });
  expect(await page.evaluate("[paint.room.status, paint.room.me.id]")).toEqual(["connected", me]);
});
