import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import type { JoinOptions } from "../../client/src/index.ts";
import { layoutFaults } from "./layout.ts";
import { PROVING, play } from "./proving.ts";
import { openLink, underPrefix } from "./proxy.ts";
import { launch, openPage, PATIENCE, type Server, startServer } from "./support.ts";

const TOKEN = "correct-horse-battery-staple";
const MARKUP = '<img src=x onerror="alert(1)">';
const PHONE = { viewport: { width: 320, height: 568 }, hasTouch: true, isMobile: true };
const patiently = { timeout: PATIENCE };

let browser: Browser;
let open: Server;
let guarded: Server;

beforeAll(async () => {
  browser = await launch();
  open = await startServer(PROVING, [], { UMPIRE_INSPECT: "127.0.0.1:0" });
  guarded = await startServer(PROVING, [], { UMPIRE_INSPECT: "127.0.0.1:0", UMPIRE_INSPECT_TOKEN: TOKEN });
});
afterAll(() => Promise.all([browser?.close(), open?.stop(), guarded?.stop()]));

const inspectorOf = (server: Server) => /Inspector at (\S+)/.exec(server.output())?.[1] as string;
const shot = (page: Page, name: string) => page.screenshot({ path: join(tmpdir(), `umpire-inspector-${name}.png`) });
const rowOf = (page: Page, table: string, text: string) =>
  page.locator(`#${table} tbody tr`, { hasText: text }).first();

async function joinAs(name: string, options: JoinOptions): Promise<Page> {
  const page = await openPage(browser, open.url);
  await play(page, { ...options, options: { name } });
  return page;
}

async function inspect(player: Page, options: BrowserContextOptions = {}): Promise<Page> {
  const id = await player.evaluate(() => room.id);
  const page = await openPage(browser, inspectorOf(open), { viewport: { width: 1280, height: 1100 }, ...options });
  await page.locator("#rooms a", { hasText: id }).click();
  await page.locator("#room-name", { hasText: id }).waitFor();
  return page;
}

test("it shows a room's players, map, entities, costs and refusals, and kicks", { timeout: 120_000 }, async () => {
  const filter = { map: "yard" };
  const honest = await joinAs("Runner", { filter });
  const cheat = await joinAs("Speeder", { filter });
  const page = await inspect(honest);
  await honest.evaluate(() => Object.assign(player, { speed: 6 }));
  await cheat.evaluate(() => Object.assign(player, { speed: 40 }));

  await rowOf(page, "refusals", "Speeder")
    .filter({ hasText: /speed.*claimed [\d.]+, allowed [\d.]+/ })
    .waitFor();
  await rowOf(page, "players", "Speeder").locator("td.bad").waitFor();
  await cheat.evaluate(() => Object.assign(player, { speed: 0 }));
  const cells = await rowOf(page, "players", "Runner").locator("td").allTextContents();
  expect(cells).toEqual(expect.arrayContaining(["playing", expect.stringMatching(/^[1-9]\d* ms$/), "0.0"]));
  await page.locator("#systems div", { hasText: /^drones(?!0\.0)[\d.]+ [µm]s$/ }).waitFor();
  for (const name of [/^drone[1-9]/, /^\$transform[1-9]/])
    await page.locator("#bytes div", { hasText: name }).waitFor();

  const map = page.locator("#map");
  const pixels = () => map.evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  await expect.poll(pixels, patiently).not.toBe(await pixels());
  await page.locator("#components", { hasText: /clock\d/ }).waitFor();
  await page.getByRole("button", { name: "Fit" }).click();
  // The walls frame the view, which puts the beacon in its middle.
  await expect
    .poll(() => map.click().then(() => page.locator("#components").textContent()), patiently)
    .toMatch(/main\.BeaconLabel"middle"charges0315/);
  await shot(page, "light");
  await page.emulateMedia({ colorScheme: "dark" });
  await rowOf(page, "refusals", "Speeder").getByRole("button").click();
  await page.locator("#components", { hasText: "components.SpeedLimit" }).waitFor();
  await shot(page, "dark");

  await rowOf(page, "players", "Runner").getByRole("button", { name: "Kick" }).click();
  await page.getByRole("button", { name: "Cancel" }).click();
  await rowOf(page, "players", "Speeder").getByRole("button", { name: "Kick" }).click();
  await page.keyboard.type("too fast");
  await shot(page, "kick");
  await page.keyboard.press("Enter");
  await cheat.waitForFunction(() => room.status === "closed");
  expect(await cheat.evaluate(() => [room.error?.code, room.error?.message])).toEqual(["kicked", "too fast"]);
  await rowOf(page, "players", "Speeder").waitFor({ state: "detached" });
  expect(await honest.evaluate(() => room.status)).toBe("connected");
});

test("a ban leads to its recording, where an appeal is settled", async () => {
  const server = await startServer(PROVING, [], { UMPIRE_INSPECT: "127.0.0.1:0", PROVING_RECORD: "recordings" });
  onTestFinished(() => server.stop());
  const cheat = await openPage(browser, server.url);
  await play(cheat, { filter: { map: "hideout" }, options: { name: MARKUP } });
  const page = await openPage(browser, inspectorOf(server), { viewport: { width: 1280, height: 1100 } });
  await cheat.evaluate(() => Object.assign(player, { speed: 40 }));
  await rowOf(page, "refusals", "claimed").waitFor();
  await rowOf(page, "players", MARKUP).getByRole("button", { name: "Ban" }).click();
  await page.getByText(/is a guest/).waitFor();
  await page.getByLabel("The reason").fill(MARKUP);
  await page.locator("#confirm").click();

  await page.getByRole("link", { name: "Bans" }).click();
  await page.getByRole("button", { name: "Recordings" }).click();
  await rowOf(page, "file-list", "banned").getByRole("button").click();
  await page.locator("#verdict", { hasText: /<img.*Rulespeed.*Claimed[\d.]+Allowed[\d.]+.*Claimed at/ }).waitFor();
  await page.locator("#seen-note", { hasText: /ms behind · 3\d of 36 sent/ }).waitFor();
  await shot(page, "appeal");

  const { width } = (await page.locator("#time-bar").boundingBox()) as { width: number };
  await page.locator("#time-bar").click({ position: { x: 1, y: 30 } });
  await page.locator("#mark-place", { hasText: /^1 of/ }).waitFor();
  await page.getByLabel("Later mark").click();
  await page.locator("#mark-place", { hasText: /^2 of/ }).waitFor();
  await page.reload();
  await page.locator("#mark-place", { hasText: /^2 of/ }).waitFor();
  await page.locator("#time-bar").click({ position: { x: width - 1, y: 30 } });
  await page.getByLabel("Time", { exact: true }).press("Home");
  await page.locator("#clock", { hasText: /^0:00\.\d\d of/ }).waitFor();
  await page.locator("#verdict:empty").waitFor({ state: "attached" }); // a mark may be in the first second too
  expect(await page.locator("img").count()).toBe(0);

  await rowOf(page, "appealed-bans", MARKUP).getByRole("button", { name: "Unban" }).click();
  await page.getByText(/can join/).waitFor();
  await page.locator("#confirm").click();
  await page.locator("#appealed").waitFor({ state: "hidden" });
});

test("its map shows what one player is sent, until they leave", async () => {
  const player = await joinAs("Seeker", { filter: { map: "hideout" } });
  const page = await inspect(player);
  const viewer = page.getByLabel("Dim what a player is not sent");
  await viewer.selectOption({ index: 1 });
  await page.locator("#map-note", { hasText: "35 of 36 sent, and 1 of 2 hidden ones" }).waitFor();
  await shot(page, "sent");
  await player.evaluate(() => room.leave());
  await expect.poll(() => page.locator("#map-note").textContent(), patiently).toBe("");
  expect(await viewer.inputValue()).toBe("");
});

test("players' text stays text, in the room and in the cluster's lists", async () => {
  const page = await inspect(await joinAs(MARKUP, { filter: { map: MARKUP } }));
  await rowOf(page, "players", MARKUP).getByRole("button").first().click();
  await page.locator("#components", { hasText: "<img src=x" }).waitFor();
  await page.getByLabel("Filter the rooms").fill("ONERROR");
  expect(await page.locator("#rooms a").allTextContents()).toEqual([expect.stringContaining(MARKUP)]);

  await page.getByRole("link", { name: "Cluster" }).click();
  await rowOf(page, "nodes", "(this one)").filter({ hasText: "ready" }).waitFor();
  await rowOf(page, "all-rooms", MARKUP).waitFor();
  await shot(page, "cluster");
  expect(await page.locator("img").count()).toBe(0);
  await rowOf(page, "all-rooms", MARKUP).getByRole("button").click();
  await rowOf(page, "players", MARKUP).waitFor();
});

test("on a phone, it tells namesakes apart, shows a stall, and keeps all in view", async () => {
  const [link, linked] = await openLink(open.url);
  const [name, filter] = ["Ann".repeat(30), { map: "namesakes" }];
  const honest = await openPage(browser, linked);
  await play(honest, { filter, options: { name } });
  const cheat = await joinAs(name, { filter });
  const page = await inspect(cheat, PHONE);
  await cheat.evaluate(() => Object.assign(player, { speed: 40 }));
  const refusal = rowOf(page, "refusals", "claimed");
  await refusal.waitFor();
  await cheat.evaluate(() => Object.assign(player, { speed: 0 }));

  const id = await refusal.locator(".badge small").textContent();
  const suspect = page.locator("#players tr", { has: page.locator(".badge small", { hasText: id as string }) });
  await suspect.locator('[data-heading="Suspicion"]:not(.dim)').waitFor();
  expect(open.output()).toMatch(new RegExp(`refused .*player=${id?.trim()} user=guest-\\w+ name=${name}`));
  const cut = (cells: Element[]) =>
    cells.filter((cell) => cell.scrollWidth > cell.clientWidth || cell.getBoundingClientRect().right > innerWidth)
      .length;
  expect(await page.locator('html, [data-heading="Why"], .badge small').evaluateAll(cut)).toBe(0);

  link.silence();
  await rowOf(page, "players", "stalled").waitFor();
  await refusal.scrollIntoViewIfNeeded();
  await shot(page, "phone");
  link.mend();
  await rowOf(page, "players", "stalled").waitFor({ state: "detached" });

  await suspect.getByRole("button", { name: "Ban" }).tap();
  await page.getByText(/is a guest/).waitFor();
  await shot(page, "phone-ban");
  expect(await layoutFaults(page, "#ask", { finger: 24 })).toEqual([]);
  await page.getByRole("button", { name: "Cancel" }).tap();

  await page.locator("#refusals").scrollIntoViewIfNeeded();
  await page.context().setOffline(true);
  const banner = await page.getByRole("alert").boundingBox();
  expect([banner?.y, await page.evaluate(() => scrollY > 500)]).toEqual([0, true]);
});

test("under a proxy's prefix, it finds a cheat among rooms, bans them and lifts the ban", async () => {
  const from = { extraHTTPHeaders: { "X-Forwarded-For": "192.0.2.7" } };
  const [honest, cheat] = [await openPage(browser, guarded.url), await openPage(browser, guarded.url, from)];
  await play(honest, { create: true, options: { name: "Cheetah" } });
  await play(cheat, { create: true, options: { name: `Cheat ${MARKUP}` } });
  await cheat.evaluate(() => Object.assign(player, { speed: 40 }));
  const url = await underPrefix(inspectorOf(guarded), "/ops/eu1");
  const page = await openPage(browser, url, { viewport: { width: 1280, height: 600 } });
  await page.getByLabel("Token", { exact: true }).pressSequentially(`${TOKEN}\n`);

  await page.goto(`${url}#nowhere`);
  await page.waitForURL(/#room=/);
  await page.getByLabel("Worst suspicion first").click();
  const worstRoom = page.locator("#rooms a:first-child", { hasText: await cheat.evaluate(() => room.id) });
  await worstRoom.locator("b:is(.warn, .bad)").waitFor();
  await page.getByRole("link", { name: "Players" }).click();
  await rowOf(page, "found-players", "Cheetah").waitFor();
  await shot(page, "search");
  await page.getByLabel("Search the players").pressSequentially("cheat <");
  await rowOf(page, "found-players", "Cheetah").waitFor({ state: "detached" });

  await rowOf(page, "found-players", MARKUP).getByRole("button", { name: "Ban" }).click();
  await page.getByText(/is a guest.*New guests from 192\.0\.2\.7 .* at most 60 min/).waitFor();
  expect(await page.locator("#duration option").allTextContents()).toEqual(["10 minutes", "1 hour"]);
  await page.keyboard.type(`${MARKUP}\n`);
  await cheat.waitForFunction(() => room.status === "closed");
  expect(await cheat.evaluate(() => [room.error?.code, room.error?.message])).toEqual([
    "banned",
    expect.stringContaining(`. Reason: ${MARKUP}`),
  ]);
  await expect(play(cheat)).rejects.toThrow("The ban is on all guests at your address");

  await page.getByRole("link", { name: "Bans" }).click();
  await page.getByLabel("Whom to ban").pressSequentially("steam:42\n");
  await page.getByText("Nobody on this server is playing as “steam:42”").waitFor();
  await page.getByLabel("For how long").selectOption("For ever");
  await page.getByRole("button", { name: "Ban", exact: true }).click();
  await rowOf(page, "ban-list", "The account steam:42").filter({ hasText: "for ever" }).waitFor();
  await shot(page, "bans");
  const onAddress = rowOf(page, "ban-list", "New guests from 192.0.2.7").filter({ hasText: MARKUP });
  await onAddress.getByRole("button", { name: "Unban" }).click();
  expect(await page.locator("img").count()).toBe(0);
  await page.getByRole("dialog").getByRole("button", { name: "Unban" }).click();
  await onAddress.waitFor({ state: "detached" });
  await play(cheat);
});

test("the game's own page cannot kick through it, read it or frame it", async () => {
  const page = await joinAs("Stays", { create: true });
  const api = `${inspectorOf(open)}/api/rooms/${await page.evaluate(() => room.id)}`;
  const keys = async () =>
    ((await (await fetch(api)).json()) as { players: { key: string }[] }).players.map((p) => p.key);
  const [key] = await keys();
  const reached = await page.evaluate(
    async ([api, key]) => {
      const kick = fetch(`${api}/kick`, { method: "POST", mode: "no-cors", body: JSON.stringify({ key }) });
      return (await Promise.allSettled([kick, fetch(api)])).map((result) => result.status);
    },
    [api, key],
  );
  expect(reached).toEqual(["rejected", "rejected"]);
  const framed = page.waitForResponse(`${inspectorOf(open)}/`);
  await page.evaluate(
    (src) => document.body.append(Object.assign(document.createElement("iframe"), { src })),
    inspectorOf(open),
  );
  expect((await framed).status()).toBe(403);
  expect(await page.evaluate(() => room.me.call("count", {}))).toBe(1);
  expect(await keys()).toEqual([key]);
});

test("it asks for its token once, keeps it out of URLs and logs, and says when the server has gone", async () => {
  const page = await openPage(browser, inspectorOf(guarded));
  const urls: string[] = [];
  page.on("request", (request) => urls.push(request.url()));
  const enter = async (token: string) => {
    await page.getByLabel("Token", { exact: true }).fill(token);
    await page.keyboard.press("Enter");
  };
  await enter("a-guess");
  await page.getByText("That token is wrong").waitFor();
  expect(await page.locator("#server").textContent()).toBe("");
  await enter(` ${TOKEN} `);
  await page.locator("#server", { hasText: "ready" }).waitFor();
  await page.reload();
  await page.locator("#server", { hasText: "ready" }).waitFor();
  expect([...urls, page.url(), guarded.output()].join()).not.toContain(TOKEN);

  await guarded.stop();
  await page.getByRole("alert").filter({ hasText: "The server is not answering" }).waitFor();
});
