// Friends in real browsers form a party, wait in a queue that the inspector shows, play and come back.
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { Room } from "../../client/src/index.ts";
import { launch, openPage, PATIENCE, type Server, startServer } from "./support.ts";

declare const room: Room;

let browser: Browser;
let server: Server;

beforeAll(async () => {
  const env = { UMPIRE_INSPECT: "127.0.0.1:0" };
  [browser, server] = await Promise.all([launch(), startServer("./internal/e2e/testdata/queue", [], env)]);
});
afterAll(() => Promise.all([browser?.close(), server?.stop()]));

const shows = (page: Page, text: string | RegExp) => page.locator("p", { hasText: text }).waitFor();

async function visit(invite = ""): Promise<Page> {
  const page = await openPage(browser, `${server.url}/#${invite}`);
  await shows(page, "idle");
  return page;
}

test("a party waits, plays on one team and comes back together", { timeout: 60_000 }, async () => {
  const ann = await visit();
  const bob = await visit(await ann.evaluate(() => room.invite));
  const [cat, dan] = [await visit(), await visit()];
  await ann.click("button");
  await cat.click("button");
  await shows(bob, "searching, 3 waiting");

  const inspector = await openPage(browser, /Inspector at (\S+)/.exec(server.output())?.[1] as string);
  await inspector.getByRole("link", { name: "Queues" }).click();
  const cell = (heading: string) =>
    expect.poll(() => inspector.locator(`#queue-list [data-heading="${heading}"]`).textContent(), {
      timeout: PATIENCE,
    });
  await cell("Waiting").toBe("3");
  await inspector.screenshot({ path: join(tmpdir(), "umpire-inspector-queues.png") });

  await dan.click("button");
  const teams = [];
  for (const page of [ann, bob, cat, dan]) {
    await shows(page, /team [12]/);
    teams.push(await page.textContent("p"));
  }
  expect(teams.map((team) => team === teams[0])).toEqual([true, true, false, false]);
  await cell("Players matched").toBe("4");
  await cell("Matches made").toBe("1");

  await dan.click("button");
  await shows(ann, "idle");
  await shows(bob, "idle");
  expect(await bob.evaluate(() => room.id)).toBe(await ann.evaluate(() => room.id));
});
