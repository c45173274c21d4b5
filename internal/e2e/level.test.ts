// A level, from the server to a page's queries and the inspector's map. The game is testdata/levels.
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startNginx, underPrefix } from "./proxy.ts";
import { launch, openPage, PATIENCE, type Server, startServer } from "./support.ts";

let browser: Browser;
let server: Server;
beforeAll(async () => {
  [browser, server] = await Promise.all([
    launch(),
    startServer("./internal/e2e/testdata/levels", [], { UMPIRE_INSPECT: "127.0.0.1:0" }),
  ]);
});
afterAll(() => Promise.all([browser?.close(), server?.stop()]));

/** Without a filter, a join could land in a room whose floor is raised. */
const CITY = { type: "city", filter: { floor: "level" } };

/** Joins with the SDK that the server serves, and returns the height of the floor as the join resolves. */
const floorOf = (page: Page, options = {}, mount?: string) =>
  page.evaluate<number>(`import("./umpire/umpire.js")
    .then(({ join }) => join(${JSON.stringify(mount)}, ${JSON.stringify({ ...CITY, ...options })}))
    .then((joined) => (globalThis.room = joined).level.ray({ x: 0, y: 9, z: 0 }, { x: 0, y: -7, z: 0 })?.point.y)`);

test("behind nginx a level comes compressed, and once for all of its rooms", async () => {
  const nginx = await startNginx(Number(new URL(server.url).port));
  onTestFinished(nginx.stop);
  const page = await openPage(browser, `https://127.0.0.1:${nginx.port}/`, { ignoreHTTPSErrors: true });
  const answer = page.waitForResponse(/\?level=/);
  expect(await floorOf(page)).toBe(0);
  expect(await (await answer).headerValue("Content-Encoding")).toBe("gzip");
  expect(await page.evaluate(() => room.stats.bytesReceived)).toBeLessThan(5000);
  expect(await floorOf(page, { create: true })).toBe(0);
  expect(await floorOf(page, { filter: { floor: "raised" } })).toBe(3);
  expect((await nginx.accessLog()).match(/\?level=/g)).toHaveLength(2);
});

test("under a path prefix, a reloaded page has the level from the browser's cache", async () => {
  const page = await openPage(browser, await underPrefix(server.url, "/play/x"));
  const downloaded = () =>
    page.evaluate('performance.getEntriesByType("resource").find((r) => r.name.includes("?level=")).transferSize');
  expect(await floorOf(page)).toBe(0);
  expect(await downloaded()).toBeGreaterThan(0);
  await page.reload();
  expect(await floorOf(page)).toBe(0);
  expect(await downloaded()).toBe(0);
});

test("a page of another origin gets the level, after a try that fails", async () => {
  const page = await openPage(browser, await underPrefix(server.url, "/elsewhere"));
  await page.route(/\?level=/, (route) => route.abort(), { times: 1 });
  const warning = page.waitForEvent("console", (message) => message.type() === "warning");
  expect(await floorOf(page, {}, `${server.url}/umpire`)).toBe(0);
  expect((await warning).text()).toContain("cannot load the room's level");
});

test.each(["hills", "flat"])("the inspector draws the level of %s, which it fetches once", async (type) => {
  const player = await openPage(browser, server.url);
  // A page needs its game's module to play on a mesh, and without one is refused once its room is open.
  await floorOf(player, { type }).catch((error) => expect(`${type}: ${error}`).toMatch(/^hills: .*has a mesh/));
  const [{ id }] = await (await fetch(`${server.url}/umpire/rooms?type=${type}`)).json();
  const inspector = /Inspector at (\S+)/.exec(server.output())?.[1] as string;
  const page = await openPage(browser, inspector, { viewport: { width: 1280, height: 900 } });
  const asked: string[] = [];
  page.on("request", (request) => asked.push(request.url()));
  await page.locator("#rooms a", { hasText: id }).click();
  const polls = () => asked.filter((url) => url.includes(`/api/rooms/${id}`)).length;
  await expect.poll(polls, { timeout: PATIENCE }).toBeGreaterThan(3);
  await page.screenshot({ path: join(tmpdir(), `umpire-inspector-${type}.png`) });

  const inked = await page.locator("#map").evaluate((canvas: HTMLCanvasElement) => {
    const c = canvas.getContext("2d") as CanvasRenderingContext2D;
    const { data } = c.getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((alpha, i) => i % 4 === 3 && alpha).length / (data.length / 4);
  });
  expect(inked).toBeGreaterThan(0.2); // The grid alone covers a twentieth.
  const levels = asked.filter((url) => url.includes("/api/levels/")); // It may have shown another room first.
  expect(levels).toEqual([...new Set(levels)]);
});
