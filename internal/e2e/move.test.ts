// Browsers that follow the server from room to room.
import { afterAll, beforeAll, expect, test } from "vitest";
import type { Room } from "../../client/src/index.ts";
import { type Browser, eventually, launchBrowser, open, overlay, type Page } from "./browsers.ts";
import { openLink } from "./proxy.ts";
import { type Server, startServer } from "./support.ts";

// What move.js of client/test/server leaves on its window.
declare const room: Room;
declare const entered: string[];

let browser: Browser;
let server: Server;

beforeAll(async () => {
  [browser, server] = await Promise.all([launchBrowser(), startServer("./client/test/server", [])]);
});
afterAll(() => Promise.all([browser?.close(), server?.stop()]));

const shows = (page: Page) => eventually(page, () => document.querySelector("p")?.textContent);
const seatOf = (page: Page) => page.evaluate(() => [room.id, room.me.id]);

async function pressPlay(page: Page): Promise<void> {
  await page.bringToFront();
  await page.click("button");
}

test("a party moves together, through a reload in mid-move and another after it, and comes back", async () => {
  const ann = await open(browser, `${server.url}/move.html`);
  await shows(ann).toBe("hall");
  const [link, url] = await openLink(server.url);
  const bob = await open(browser, `${url}move.html`);
  await shows(bob).toBe("hall");

  // Bob cannot hear the offer, so Ann's second link waits for him while she reloads.
  link.silence();
  await pressPlay(ann);
  await eventually(ann, () => sessionStorage.getItem("umpire-trail hall,duel")).toContain("ticket");
  await shows(ann).toBe("hall");
  await ann.reload();
  link.mend();
  await shows(ann).toBe("duel 1");
  await shows(bob).toBe("duel 2");
  const seat = await seatOf(bob);
  expect((await seatOf(ann))[0]).toBe(seat[0]);
  expect(await bob.evaluate(() => entered)).toEqual(["hall", "duel"]);

  await bob.reload();
  await shows(bob).toBe("duel 2");
  expect([await seatOf(bob), await bob.evaluate(() => entered)]).toEqual([seat, ["duel"]]);

  await pressPlay(bob);
  for (const page of [ann, bob]) {
    await shows(page).toMatch(/^hall [12]$/);
    await eventually(page, () => room.players.size).toBe(2);
    await eventually(page, overlay).toEqual([]);
  }
});
