// Chromium on a slow link, and in tabs that it throttles or freezes.
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { PROVING, play, run, type Script } from "./proving.ts";
import { openLink } from "./proxy.ts";
import { PATIENCE, type Server, startServer } from "./support.ts";
import { openWindow } from "./tabs.ts";

/** Chromium runs a hidden tab's chained timers once a minute after this many seconds, and not five minutes. */
const THROTTLE_SOON = "--enable-features=IntensiveWakeUpThrottling:grace_period_seconds/1";
const patiently = { timeout: PATIENCE };
let server: Server;

beforeAll(async () => {
  server = await startServer(PROVING, []);
});
afterAll(() => server?.stop());

const happenings = (page: Script) => page.evaluate(() => player.happenings);
const count = (page: Script) => page.evaluate(() => room.me.call("count", {}));

test("a state that takes longer than the SDK waits on silence gets through on a resume", async () => {
  const [link, url] = await openLink(server.url);
  const tab = await (await openWindow())(url);
  await play(tab, { create: true, filter: { kB: "240" } });
  link.bytesPerSecond = 35_000;
  link.cut();
  link.mend();
  await expect.poll(() => happenings(tab), patiently).toEqual(["reconnecting", "connected"]);
  expect(await count(tab)).toBe(1);
  expect(await tab.evaluate(() => room.stats.desyncs)).toBe(0);
});

test("a link that dies silently is noticed in a tab whose intervals run once a minute", async () => {
  const [link, url] = await openLink(server.url);
  const openTab = await openWindow(THROTTLE_SOON);
  const tab = await openTab(url);
  await play(tab, { create: true });
  await tab.evaluate("globalThis.ranAt = 0; setInterval(() => { ranAt = performance.now() }, 100)");
  await openTab("about:blank");
  await expect.poll(() => tab.evaluate<number, never>("performance.now() - ranAt"), patiently).toBeGreaterThan(2500);

  link.strand();
  await expect.poll(() => happenings(tab), patiently).toEqual(["reconnecting", "connected"]);
  expect(await count(tab)).toBe(1);
});

// Some versions of Chromium close a frozen page's socket, and some leave it open.
test("a page that is frozen for longer than the SDK waits on silence goes on in its seat", async () => {
  const [, url] = await openLink(server.url);
  const openTab = await openWindow();
  const tab = await openTab(url);
  await play(tab, { create: true });
  await openTab("about:blank");
  await tab.evaluate('globalThis.thaws = 0; document.addEventListener("resume", () => thaws++)');
  const clock = () => tab.evaluate(() => room.self.get("clock") as number);
  const before = await clock();
  await count(tab);

  await tab.freeze(true);
  await sleep(6000);
  await tab.freeze(false);
  await expect.poll(clock, patiently).toBeGreaterThan(before + 7);
  expect([await tab.evaluate("thaws"), await tab.evaluate(() => room.status), await count(tab)]).toEqual([
    1,
    "connected",
    2,
  ]);
});

test("a hidden tab stays connected, and comes back to the present without a burst", { timeout: 120_000 }, async () => {
  const openTab = await openWindow();
  const tab = await openTab(`${server.url}/`);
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
