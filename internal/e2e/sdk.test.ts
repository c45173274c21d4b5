// The bundled SDK in Chromium, against a real server.
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, it } from "vitest";
import type * as SDK from "../../client/src/index.ts";
import { launch, openPage, type Server, startServer } from "./support.ts";

// What the page of client/test/server leaves on its window.
declare const sdk: typeof SDK;
declare const room: SDK.Room;
declare const socket: WebSocket;

let browser: Browser;
let server: Server;

beforeAll(async () => {
  [browser, server] = await Promise.all([launch(), startServer("./client/test/server", [])]);
});

afterAll(async () => {
  await browser?.close();
  await server?.stop();
});

/** Waits for a page to join, and returns the ids of its player and of what it moves. */
async function seatOf(page: Page) {
  await page.waitForFunction(() => "room" in window && [...room.entities.values()].some((e) => e.control));
  return page.evaluate(() => ({ me: room.me.id, avatar: [...room.entities.values()].find((e) => e.control)?.id ?? 0 }));
}

it("shows one page's moves and writes to another, and pulls a jump back", async () => {
  const [runner, watcher] = [await openPage(browser, server.url), await openPage(browser, server.url)];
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
    return [String(await entity.call("double", 2n ** 60n + 1n)), corrections, (await sdk.listRooms())[0].type];
  }, avatar);
  expect(outcome).toEqual([String(2n ** 61n + 2n), 0, "field"]);
  await watcher.waitForFunction((id) => {
    const entity = room.entities.get(id);
    return entity?.get("name") === "Zoë" && Math.abs(entity.position.x - 8) < 0.006;
  }, avatar);

  await runner.evaluate((id) => Object.assign(room.entities.get(id)?.control?.position ?? {}, { x: 100 }), avatar);
  await runner.waitForFunction((id) => {
    const entity = room.entities.get(id) as SDK.Entity;
    return Math.abs((entity.control as SDK.Control).position.x - entity.latest.position.x) < 0.06;
  }, avatar);
  expect(await runner.evaluate((id) => room.entities.get(id)?.control?.position.x, avatar)).toBeLessThan(20);
  expect(await watcher.evaluate(() => [room.stats.desyncs, room.rtt > 0])).toEqual([0, true]);
});

it("predicts a character that jumps along a wall, and the server agrees", async () => {
  const page = await openPage(browser, server.url);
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
  await page.waitForFunction((id) => {
    const { position, rotation, latest } = room.entities.get(id) as SDK.Entity;
    const apart = Math.hypot(position.x - latest.position.x, position.z - latest.position.z);
    return Math.abs(position.z) > 2 && apart < 0.01 && Math.abs(rotation.y * latest.rotation.y) > 0.6;
  }, id);
});

it("keeps its seat through a dropped link and a refresh, and a duplicated tab gets another", async () => {
  const page = await openPage(browser, server.url);
  const seat = await seatOf(page);
  await page.evaluate(() => socket.close());
  await page.waitForFunction(() => room.resumed && room.status === "connected");
  expect(await seatOf(page)).toEqual(seat);

  await page.reload();
  expect(await seatOf(page)).toEqual(seat);

  // A window that a page opens starts with a copy of its sessionStorage, as a duplicated tab does.
  const [duplicate] = await Promise.all([page.waitForEvent("popup"), page.evaluate(() => void open(location.href))]);
  expect((await seatOf(duplicate)).me).not.toBe(seat.me);
  expect(await page.evaluate(() => room.status)).toBe("connected");
});
