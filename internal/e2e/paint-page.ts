// Opens the example game's page, and reads what it shows.
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { expect } from "vitest";
import type { Vec3 } from "../../client/src/index.ts";
import type { Camera } from "../../example_game/web/draw/camera.ts";
import type { Room } from "../../example_game/web/gen/paint.js";
import type { Player } from "../../example_game/web/player.ts";
import { openPage, PATIENCE } from "./support.ts";

/** The example's flags for rooms in which no bot or new round disturbs a test. */
export const WARM_UP_FOR_EVER = ["-addr", "127.0.0.1:0", "-fill", "0", "-warmup", "1h"];

/** What the page puts in `window.paint`. */
interface Game {
  room: Room;
  player: Player;
  camera: Camera;
}

export const poll = <T>(read: () => Promise<T>) => expect.poll(read, { timeout: PATIENCE });

/** Runs a function in the page. */
export const ask = <T, A>(page: Page, question: (game: Game, argument: A) => T, argument?: A): Promise<T> =>
  page.evaluate(`(${question})(window.paint, ${JSON.stringify(argument)})`);

export const ready = (page: Page) => page.waitForFunction("!!window.paint?.player.body?.control");

/** Opens the game and waits until it can be played. The window is small, since the CPU has to draw it. */
export async function open(browser: Browser, url: string, options: BrowserContextOptions = {}): Promise<Page> {
  const page = await openPage(browser, url, {
    viewport: { width: 660, height: 400 },
    deviceScaleFactor: 0.5,
    ...options,
  });
  await ready(page);
  return page;
}

export const idOf = (page: Page) => ask(page, ({ room }) => room.me.id);

/** Where a page draws a player. */
export const positionOf = (page: Page, player: number) =>
  ask(
    page,
    ({ room }, id) => ({ ...[...room.entities.values()].find((e) => e.owner === id && e.has("painter"))?.position }),
    player,
  ) as Promise<Vec3>;

/** Where on the screen a painter's middle is, once the camera has come to rest. */
export async function screenPoint(page: Page, feet: Vec3): Promise<[x: number, y: number]> {
  const locate = async ({ camera }: Game, middle: Vec3) => {
    for (let last = { x: 0, y: 0 }; ; ) {
      await new Promise(requestAnimationFrame);
      const point = camera.toScreen(middle);
      if (Math.hypot(point.x - last.x, point.y - last.y) < 0.1) return point;
      last = point;
    }
  };
  const { x, y } = await ask(page, locate, { ...feet, y: feet.y + 0.5 });
  return [x, y];
}
