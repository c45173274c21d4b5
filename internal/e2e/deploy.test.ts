// A browser → a link that stands for a proxy → one of three servers, the second of another version.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { type Browser, eventually, launchBrowser, open, overlay, type Page, press } from "./browsers.ts";
import { PROVING, play } from "./proving.ts";
import { Link } from "./proxy.ts";
import { PATIENCE, type Server, startServer } from "./support.ts";

const link = new Link();
const patiently = { timeout: PATIENCE };
let browser: Browser;
let servers: Server[];
let url: string;

const portOf = (server: number) => Number(new URL(servers[server].url).port);

beforeAll(async () => {
  const starting = ["0", "1", "0"].map((version) => startServer(PROVING, [], { PROVING_VERSION: version }));
  [browser, ...servers] = await Promise.all([launchBrowser(), ...starting]);
  url = `http://127.0.0.1:${await link.open(portOf(0))}/`;
});
beforeEach(() => deploy(0));
afterAll(() => Promise.all([browser?.close(), ...servers.map((server) => server.stop()), link.close()]));

function deploy(server: number): void {
  link.target = portOf(server);
  link.cut();
  link.mend();
}

async function openGame(query = "", prepare = ""): Promise<Page> {
  const page = await open(browser, url);
  await page.evaluateOnNewDocument(prepare);
  await page.evaluate(`location.href = "deploy.html?${query}"`);
  return page;
}

/** What the page says, and how often it has loaded. */
const playing = (page: Page) => eventually(page, () => [document.title, Number(window.name)]);

test("a page that is playing reloads itself once for each deploy, and for a rollback", async () => {
  const page = await openGame();
  await playing(page).toEqual(["playing 0", 1]);
  deploy(1);
  await playing(page).toEqual(["playing 1", 2]);
  deploy(0);
  await playing(page).toEqual(["playing 0", 3]);
});

test("a page whose server was replaced by one of the same version says so, and has a way on", async () => {
  const page = await openGame();
  await playing(page).toEqual(["playing 0", 1]);
  deploy(2);
  await eventually(page, overlay).toEqual(["The server has restarted, and your room has gone.", "New game"]);
  await press(page, "New game");
  await playing(page).toEqual(["playing 0", 2]);
});

test("a page whose room outlives a deploy of another schema reloads once, and has its seat", async () => {
  const directory = await mkdtemp(join(tmpdir(), "umpire-rooms-"));
  const start = async (prop: string) => {
    const server = await startServer(PROVING, [], { PROVING_PROP: prop, UMPIRE_DEV_ROOMS: join(directory, "rooms") });
    link.target = Number(new URL(server.url).port);
    return server;
  };
  let server = await start("old");
  onTestFinished(() => server.stop().then(() => rm(directory, { recursive: true })));
  const page = await openGame();
  await playing(page).toEqual(["playing", 1]);
  const seat = () => page.evaluate(async () => [room.id, room.me.id, await room.me.call("count", {})]);
  const [id, me] = await seat();

  await server.stop("SIGTERM");
  await eventually(page, () => room.status).toBe("reconnecting");
  server = await start("new");
  await playing(page).toEqual(["playing", 2]);
  expect(await seat()).toEqual([id, me, 2]);
});

const BLOCK = `Object.defineProperty(window, "sessionStorage", { get() { throw new DOMException("", "SecurityError") } });`;

test.each([
  ["works", ""],
  ["is blocked", BLOCK],
])("a page that stays stale reloads once and says so, where storage %s", async (_, prepare) => {
  const page = await openGame("schema=stale", prepare);
  await eventually(page, overlay).toEqual([expect.stringContaining("reloading did not help"), "Reload"]);
  expect(await page.evaluate("window.name")).toBe("2");
});

test("a frame that a proxy cuts short on its way to the page is resumed from", async () => {
  const page = await open(browser, url);
  await play(page, { create: true });
  const me = await page.evaluate(() => room.me.id);
  const closeFrame = Buffer.of(0x88, 0x02, 0x03, 0xe9);
  // In the header, in the payload, and so near its end that the proxy's close frame completes it.
  for (const keep of [1, 3, -1, -4]) {
    link.cutAt = (data) => {
      link.cutAt = () => false;
      return Buffer.concat([data.subarray(0, keep), closeFrame]);
    };
    await expect.poll(() => page.evaluate(() => player.happenings), patiently).toEqual(["reconnecting", "connected"]);
    await page.evaluate(() => player.happenings.splice(0));
  }
  expect(await page.evaluate(async () => [room.me.id, await room.me.call("count", {})])).toEqual([me, 1]);
});
