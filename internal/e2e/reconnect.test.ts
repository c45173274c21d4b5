// Chromium → a link → nginx with TLS → a link → the server.
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { PROVING, play, type Script } from "./proving.ts";
import { Link, startNginx } from "./proxy.ts";
import { launch, openPage, PATIENCE, type Server, startServer } from "./support.ts";
import { openWindow } from "./tabs.ts";

const [outer, inner] = [new Link(), new Link()];
const patiently = { timeout: PATIENCE };
let browser: Browser;
let server: Server;
let nginx: Awaited<ReturnType<typeof startNginx>>;
let url: string;

beforeAll(async () => {
  [browser, server] = await Promise.all([launch(), startServer(PROVING, [])]);
  nginx = await startNginx(await inner.open(Number(new URL(server.url).port)));
  url = `https://127.0.0.1:${await outer.open(nginx.port)}/`;
});
afterAll(() => Promise.all([browser?.close(), server?.stop(), nginx?.stop(), outer.close(), inner.close()]));

async function joinAlone(): Promise<Page> {
  const page = await openPage(browser, url, { ignoreHTTPSErrors: true });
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

/** Runs along x, and returns where the server has the player once it agrees. */
async function run(page: Script, metres: number): Promise<number> {
  const goal = await page.evaluate((metres) => {
    const goal = (player.control?.position.x as number) + metres;
    const stop = room.onStep((dt) => {
      const position = player.control?.position as { x: number };
      position.x = Math.min(goal, position.x + 4 * dt);
      if (position.x === goal) stop();
    });
    return goal;
  }, metres);
  const there = (goal: number) =>
    [...room.entities.values()].some((e) => e.control && Math.abs(e.latest.position.x - goal) < 0.01);
  await expect.poll(() => page.evaluate(there, goal), patiently).toBe(true);
  return goal;
}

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

test("a hidden tab stays connected, and comes back to the present without a burst", { timeout: 120_000 }, async () => {
  const openTab = await openWindow();
  const tab = await openTab(url);
  const state = () =>
    tab.evaluate(() => ({
      ...player,
      control: null,
      hidden: document.hidden,
      clock: room.self.get("clock") as number,
    }));
  await play(tab, { create: true });
  await tab.evaluate(() => void Object.assign(player, { speed: 4 }));
  await expect.poll(async () => (await state()).steps, patiently).toBeGreaterThan(10);

  await openTab("about:blank");
  await expect.poll(state, patiently).toMatchObject({ hidden: true });
  const before = await state();
  // Longer than the SDK waits on a silent server, and than the server sends without acknowledgements.
  await expect
    .poll(async () => (await state()).clock, { ...patiently, interval: 1000 })
    .toBeGreaterThan(before.clock + 12);
  const away = await state();
  expect(away.steps - before.steps).toBeLessThanOrEqual(30);

  await tab.show();
  await expect.poll(async () => (await state()).steps, patiently).toBeGreaterThan(away.steps + 60);
  await tab.evaluate(() => void Object.assign(player, { speed: 0 }));
  await run(tab, 1);
  const back = await state();
  expect(back).toMatchObject({ hidden: false, happenings: [], corrections: 0 });
  expect(back.drawnOnReturn).toBeGreaterThan(away.clock - 1);
  expect(back.mostSteps).toBeLessThanOrEqual(30);
  expect(await tab.evaluate(() => room.stats.desyncs)).toBe(0);
});
