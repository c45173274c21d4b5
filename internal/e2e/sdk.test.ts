// The bundled SDK in a browser, as pages use it, against a real server.
import { readFile } from "node:fs/promises";
import { build } from "esbuild";
import { afterAll, beforeAll, expect, it } from "vitest";
import type * as SDK from "../../client/src/index.ts";
import { type Browser, eventually, inFirefox, launchBrowser, open, type Page } from "./browsers.ts";
import { checkout } from "./command.ts";
import { joinFromNode } from "./node.ts";
import { underPrefix } from "./proxy.ts";
import { type Server, startServer } from "./support.ts";

// What the pages of client/test/server leave on their window.
declare const sdk: typeof SDK;
declare const room: SDK.Room;
declare const socket: WebSocket;

let browser: Browser;
let server: Server;

beforeAll(async () => {
  [browser, server] = await Promise.all([
    launchBrowser({ cachesPages: true }),
    startServer("./client/test/server", []),
  ]);
});

afterAll(async () => {
  await browser?.close();
  await server?.stop();
});

/** Waits for a page to join, and returns the ids of its player and of what it moves. */
async function seatOf(page: Page) {
  await eventually(page, () => [...room.entities.values()].some((e) => e.control)).toBe(true);
  return page.evaluate(() => ({ me: room.me.id, avatar: [...room.entities.values()].find((e) => e.control)?.id ?? 0 }));
}

it("shows one page's moves and writes to another, and pulls a jump back", async () => {
  const [runner, watcher] = [await open(browser, server.url), await open(browser, server.url)];
  const [{ avatar }] = [await seatOf(runner), await seatOf(watcher)];
  const outcome = await runner.evaluate(async (id) => {
    const entity = room.entities.get(id) as SDK.Entity;
    const { position } = entity.control as SDK.Control;
    let corrections = 0;
    room.onCorrection(() => corrections++);
    await new Promise<void>((arrived) => {
      const stop = room.onStep((dt) => {
        position.x = Math.min(8, position.x + 8 * dt);
        if (position.x === 8) arrived(stop());
      });
    });
    entity.set("name", "Zoë");
    return [
      String(await entity.call("double", 2n ** 60n + 1n)),
      corrections,
      (await sdk.listRooms({ type: "field" }))[0].type,
    ];
  }, avatar);
  expect(outcome).toEqual([String(2n ** 61n + 2n), 0, "field"]);
  const seen = (id: number) => [room.entities.get(id)?.get("name"), room.entities.get(id)?.position.x];
  await eventually(watcher, seen, avatar).toEqual(["Zoë", expect.closeTo(8, 2)]);

  await runner.evaluate((id) => Object.assign(room.entities.get(id)?.control?.position ?? {}, { x: 100 }), avatar);
  const apart = (id: number) => {
    const { control, latest } = room.entities.get(id) as SDK.Entity;
    return Math.abs((control as SDK.Control).position.x - latest.position.x);
  };
  await eventually(runner, apart, avatar).toBeLessThan(0.06);
  expect(await runner.evaluate((id) => room.entities.get(id)?.control?.position.x, avatar)).toBeLessThan(20);
  expect(await watcher.evaluate(() => [room.stats.desyncs, room.rtt > 0])).toEqual([0, true]);
});

it("predicts a character that jumps along a wall, and the server agrees", async () => {
  const page = await open(browser, server.url);
  await seatOf(page);
  const { id, corrections } = await page.evaluate(async () => {
    const id: number = await room.me.call("walker");
    let [steps, corrections] = [0, 0];
    room.onCorrection(() => corrections++);
    await new Promise<void>((done) =>
      room.predict("walk", sdk.walk, () => {
        if (++steps === 180) done();
        return { x: steps < 120 ? 0.9 : 0, z: 0, jump: steps < 100, faceX: 0.3, faceZ: -0.1 };
      }),
    );
    return { id, corrections };
  });
  expect(corrections).toBe(0);
  await page.waitForFunction(
    (id) => {
      const { position, rotation, latest } = room.entities.get(id) as SDK.Entity;
      const apart = Math.hypot(position.x - latest.position.x, position.z - latest.position.z);
      return Math.abs(position.z) > 2 && apart < 0.01 && Math.abs(rotation.y * latest.rotation.y) > 0.6;
    },
    {},
    id,
  );
});

it("draws a held item in the hand in every frame, for its carrier and for another", async () => {
  const page = await open(browser, server.url);
  await seatOf(page);
  const misses = await page.evaluate(async () => {
    const carrier = await sdk.join({ type: "camp", create: true, resume: false });
    const rooms = [carrier, await sdk.join({ room: carrier.id, resume: false })];
    const body = [...carrier.entities.values()].find((e) => e.control) as SDK.Entity;
    const torch: number = await body.call("torch");
    carrier.onStep((dt) => {
      (body.control as SDK.Control).position.x += 6 * dt;
    });
    const misses: number[][] = [[], []];
    while (misses[1].length < 20 || body.position.x < 53) {
      await new Promise(requestAnimationFrame);
      rooms.forEach((room, i) => {
        room.update();
        const item = room.entities.get(torch);
        const hand = room.entities.get(item?.parent ?? 0)?.position;
        if (item && hand) misses[i].push(Math.hypot(item.position.x - hand.x - 0.4, item.position.y - hand.y - 1.2));
      });
    }
    for (const room of rooms) room.leave();
    return misses;
  });
  expect(misses[0].length).toBeGreaterThanOrEqual(20);
  expect(Math.max(...misses.flat())).toBeLessThan(1e-6);
});

it("keeps its seat through a dropped link and a refresh, and a duplicated tab gets another", async () => {
  const page = await open(browser, server.url);
  const seat = await seatOf(page);
  await page.evaluate(() => socket.close());
  await page.waitForFunction(() => room.resumed && room.status === "connected");
  expect(await seatOf(page)).toEqual(seat);

  await page.reload();
  expect(await seatOf(page)).toEqual(seat);

  // A window that a page opens starts with a copy of its sessionStorage, as a duplicated tab does.
  const opening = new Promise<Page>((opened) => page.once("popup", (popup) => opened(popup as Page)));
  await page.evaluate("void window.open(location.href)");
  const duplicate = await opening;
  expect((await seatOf(duplicate)).me).not.toBe(seat.me);
  expect(await page.evaluate(() => room.status)).toBe("connected");
});

const openEmpty = () => open(browser, `${server.url}/empty.html`);

/** Joins rooms all at once. It returns each player's id, whether the seat was resumed, and how many the room has. */
const joinAll = (page: Page, ...wishes: SDK.JoinOptions[]) =>
  page.evaluate(async (wishes) => {
    const rooms = await Promise.all(wishes.map((wish) => sdk.join({ type: "pair", ...wish })));
    return rooms.map((room) => ({ me: room.me.id, resumed: room.resumed, players: room.players.size }));
  }, wishes);

it("resumes each of a page's rooms, though they are full and an invite is typed another way", async () => {
  const hosting = [1, 2, 3].map(() => joinFromNode(server.url, { type: "pair", create: true }));
  const [lobby, match, { invite = "" }] = await Promise.all(hosting);
  const page = await openEmpty();
  const seats = await joinAll(page, { room: lobby.id }, { room: match.id }, { invite: invite.toLowerCase() });
  await page.reload();
  const typed = `${invite.slice(0, 3)}-\u200b${invite.slice(3)}.`;
  expect(await joinAll(page, { room: lobby.id }, { room: match.id }, { invite: typed })).toEqual(
    seats.map((seat) => ({ ...seat, resumed: true })),
  );
});

it("keeps one seat under React's StrictMode with the hook in the docs, and leaves on unmounting", async () => {
  const docs = await readFile(`${checkout}/docs/client.md`, "utf8");
  const hook = docs.split("## With React")[1].split("```ts")[1].split("```")[0];
  const contents = `${hook}
    import { createElement, StrictMode } from "react";
    import { createRoot } from "react-dom/client";
    function Game() {
      window.room = useRoom(location.hash.slice(1));
      useEffect(() => void (window.mounts = (window.mounts ?? 0) + 1), []);
    }
    window.root = createRoot(document.body.appendChild(document.createElement("div")));
    root.render(createElement(StrictMode, null, createElement(Game)));`;
  const { outputFiles } = await build({
    stdin: { contents, loader: "ts", resolveDir: checkout },
    alias: { "umpire-client": "./client/dist/umpire.js", "umpire-client/status": "./client/dist/status.js" },
    define: { "process.env.NODE_ENV": '"development"' },
    bundle: true,
    format: "esm",
    write: false,
  });
  const host = await joinFromNode(server.url, { type: "pair", create: true });
  const page = await open(browser, `${server.url}/empty.html#${host.invite}`);
  for (const resumed of [false, true]) {
    if (resumed) await page.reload();
    await page.addScriptTag({ type: "module", content: outputFiles[0].text });
    await eventually(page, () => [room.resumed, room.players.size, Reflect.get(window, "mounts")]).toEqual([
      resumed,
      2,
      2,
    ]);
  }
  await page.evaluate("root.unmount()");
  await expect.poll(() => host.players.size, { timeout: 10_000 }).toBe(1);
});

it("goes on in its seat after Back, though another page has played in it", async () => {
  const page = await open(browser, `${server.url}/?first`);
  const seat = await seatOf(page);
  const double = () => page.evaluate(async (id) => Number(await room.entities.get(id)?.call("double", 2)), seat.avatar);
  await page.evaluate("window.cached = true");
  await page.goto(`${server.url}/?second`);
  expect([await seatOf(page), await double(), await double()]).toEqual([seat, 4, 4]);
  await page.evaluate("history.back()");
  await eventually(page, () => [location.search, room.status, room.resumed]).toEqual(["?first", "connected", true]);
  // Firefox caches no page that has a socket.
  expect([await seatOf(page), await double(), await page.evaluate("!!window.cached")]).toEqual([seat, 4, !inFirefox]);
});

it("finds the server under a proxy's path prefix, from a deep route, and from its origin alone", async () => {
  const found = (page: Page, url?: string) =>
    page.evaluate(async (url) => {
      history.replaceState(null, "", "rooms/abc");
      const room = await sdk.join(url ?? undefined, { type: "field" });
      return [new URL(room.url).pathname, (await sdk.listRooms(url ?? undefined)).some(({ id }) => id === room.id)];
    }, url);
  const proxied = await open(browser, `${await underPrefix(server.url, "/play/7")}empty.html`);
  expect(await found(proxied)).toEqual(["/play/7/umpire", true]);
  const page = await openEmpty();
  expect(await found(page)).toEqual(["/umpire", true]);
  expect(await found(page, server.url)).toEqual(["/umpire", true]);
});

it("does not wait on a socket that connect-src blocks", async () => {
  const page = await openEmpty();
  const message = await page.evaluate(() => {
    const policy = { httpEquiv: "Content-Security-Policy", content: "connect-src 'none'" };
    document.head.append(Object.assign(document.createElement("meta"), policy));
    return sdk.join().then(String, (error) => `${error.code}: ${error.message}`);
  });
  expect(message).toMatch(/^unreachable: .*(connect-src|blocked)/);
  expect(message).not.toContain("silent");
});

it("says under Node why a socket failed", async () => {
  const url = await underPrefix(server.url, "/elsewhere");
  await expect(joinFromNode(new URL(url).origin, {})).rejects.toMatchObject({
    code: "unreachable",
    message: expect.stringContaining("404"),
  });
});
