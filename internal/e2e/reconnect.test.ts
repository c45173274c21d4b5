// A browser → a link → nginx with TLS → a link → the server.
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Browser, launchBrowser, open, type Page } from "./browsers.ts";
import { PROVING, play, run } from "./proving.ts";
import { Link, startNginx } from "./proxy.ts";
import { PATIENCE, type Server, startServer } from "./support.ts";

const [outer, inner] = [new Link(), new Link()];
const patiently = { timeout: PATIENCE };
let browser: Browser;
let server: Server;
let nginx: Awaited<ReturnType<typeof startNginx>>;
let url: string;

beforeAll(async () => {
  [browser, server] = await Promise.all([launchBrowser(), startServer(PROVING, [])]);
  nginx = await startNginx(await inner.open(Number(new URL(server.url).port)));
  url = `https://127.0.0.1:${await outer.open(nginx.port)}/`;
});
afterAll(() => Promise.all([browser?.close(), server?.stop(), nginx?.stop(), outer.close(), inner.close()]));

async function joinAlone(): Promise<Page> {
  const page = await open(browser, url);
  await play(page, { create: true });
  return page;
}

/** Who the page is, and what it holds. */
const seatOf = (page: Page) =>
  page.evaluate(() => ({
    room: room.id,
    me: room.me.id,
    moves: [...room.entities.values()].filter((entity) => entity.control).map((entity) => entity.id),
    entities: [...room.entities.keys()].sort(),
  }));

const happenings = (page: Page) => page.evaluate(() => player.happenings);

/** Cuts the next resume after the server has answered it, and before the page hears. */
function loseNextWelcome(): Promise<void> {
  return new Promise((lost) => {
    inner.cutAt = (data) => {
      if (!data.includes('"resumed":true')) return false;
      inner.cutAt = () => false;
      lost();
      return true;
    };
  });
}

test("a cut link resumes as the same player with the same entities, even if a welcome is lost", async () => {
  const page = await joinAlone();
  const seat = await seatOf(page);
  const held = await page.evaluateHandle(() => [...room.entities.values()]);
  await run(page, 1);

  outer.cut();
  await page.waitForFunction(() => room.status === "reconnecting");
  expect(await page.evaluate(() => room.me.call("count", {}).catch((error) => error.code))).toBe("lost");
  const lost = loseNextWelcome();
  outer.mend();
  await lost;
  await expect.poll(() => happenings(page), patiently).toEqual(["reconnecting", "connected"]);

  expect(await seatOf(page)).toEqual(seat);
  expect(await held.evaluate((all) => all.every((entity) => room.entities.get(entity.id) === entity))).toBe(true);
  await run(page, 1);
  expect(await page.evaluate(async () => [await room.me.call("count", {}), room.stats.desyncs])).toEqual([1, 0]);
});

// On a deaf link the call runs before the break, and on a stranded one after the resume.
test.each(["deafen", "strand"] as const)(
  "a call on a link that goes quiet (%s) is answered, and runs once",
  async (fault) => {
    const page = await joinAlone();
    const seat = await seatOf(page);
    outer[fault]();
    expect(await page.evaluate(() => room.me.call("count", {}))).toBe(1);
    expect(await happenings(page)).toEqual(["reconnecting", "connected"]);
    expect(await page.evaluate(() => room.me.call("count", {}))).toBe(2);
    expect(await seatOf(page)).toEqual(seat);
  },
);

test("a refresh resumes where the player stood, even if a welcome is lost", async () => {
  const page = await joinAlone();
  const seat = await seatOf(page);
  for (const lose of [false, true]) {
    const x = await run(page, 1);
    const lost = lose && loseNextWelcome();
    await page.reload();
    await Promise.all([play(page, { create: true }), lost]);
    expect(await seatOf(page)).toEqual(seat);
    expect(await page.evaluate(() => player.control?.position.x)).toBeCloseTo(x, 2);
  }
  const token = await page.evaluate(
    () => JSON.parse(sessionStorage.getItem(sessionStorage.key(0) as string) as string)[0].token,
  );
  expect(await nginx.accessLog()).toContain('"GET /umpire HTTP/1.1" 101');
  expect((await nginx.accessLog()) + server.output()).not.toContain(token);
});
