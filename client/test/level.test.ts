import { readFileSync } from "node:fs";
import { beforeEach, expect, it, vi } from "vitest";
import { type Hit, Level, type Room, sphere } from "../src/index.ts";
import { collidersOf } from "../src/level/index.ts";
import * as wire from "../src/protocol.ts";
import { ME, Rig, records, SYNC_MS, THING } from "./rig.ts";

interface Query {
  from: number[];
  to: number[];
  ray: number[] | null;
  sweep: number[] | null;
  overlap: number[];
}

const vectors = JSON.parse(readFileSync(new URL("../testdata/level.json", import.meta.url), "utf8"));
const bytes = () => Uint8Array.from(atob(vectors.data), (c) => c.charCodeAt(0));
const vec = ([x, y, z]: number[]) => ({ x, y, z });
const hasFloor = (room: Room) => !!room.level.ray(vec([0, 0.9, 0]), vec([0, -5, 0]));

let rig: Rig;
let info: wire.LevelInfo;
let levels = 0;
const fetched = vi.fn<(url: URL, init: RequestInit) => Promise<Response>>();

beforeEach(() => {
  rig = new Rig();
  info = { ...vectors.info, id: `level${levels++}` }; // The page keeps levels, so each test has its own.
  fetched.mockReset().mockImplementation(async () => new Response(bytes()));
  vi.stubGlobal("fetch", fetched);
  vi.spyOn(console, "warn")
    .mockReset()
    .mockImplementation(() => {});
});

/** Welcomes a join, and returns what has become of it so far. */
async function begin(url?: string) {
  const outcome: { room?: Room; error?: { code: string; message: string } } = {};
  rig.join({}, url).then(
    (room) => Object.assign(outcome, { room }),
    (error) => Object.assign(outcome, { error }),
  );
  await rig.line.accept(undefined, { plugins: ["level"], level: info });
  await rig.wait(1);
  return outcome;
}

/** Holds the next fetch until the returned function is called. */
function delayFetch(): () => Promise<void> {
  let answer = () => {};
  fetched.mockImplementationOnce(() => new Promise((resolve) => (answer = () => resolve(new Response(bytes())))));
  return () => {
    answer();
    return rig.wait(1);
  };
}

it("answers as Go does, to the bit, ties included", async () => {
  const { level } = (await begin()).room as Room;
  const describe = (hit?: Hit) =>
    hit ? [hit.id, hit.fraction, hit.normal.x, hit.normal.y, hit.normal.z].map((n) => n + 0) : null;
  for (const { from, to, ray, sweep, overlap } of vectors.queries as Query[]) {
    const body = { shape: sphere(0.25), position: vec(from) };
    expect(describe(level.ray(vec(from), vec(to)))).toEqual(ray?.map((n) => n + 0) ?? null);
    expect(describe(level.sweep(body, vec(to)))).toEqual(sweep?.map((n) => n + 0) ?? null);
    expect(level.overlap(body)).toEqual(overlap);
  }
});

it("lists colliders that make the same level", async () => {
  const { level } = (await begin()).room as Room;
  const [listed, copy] = [collidersOf(level), new Level()];
  const ids = [0, ...listed.keys()];
  for (const collider of listed.values()) copy.add(collider);
  for (const { from, overlap } of vectors.queries as Query[]) {
    expect(copy.overlap({ shape: sphere(0.25), position: vec(from) }).map((id) => ids[id])).toEqual(overlap);
  }
});

it("asks the socket's own address, once for all the rooms that have the level", async () => {
  await begin("wss://host/games/gems/umpire");
  const { room } = await begin("wss://host/games/gems/umpire");
  expect(hasFloor(room as Room)).toBe(true);
  expect(fetched.mock.calls.map(([url]) => `${url}`)).toEqual([`https://host/games/gems/umpire?level=${info.id}`]);
});

it("joins only once the level is in, with all that came meanwhile", async () => {
  const arrive = delayFetch();
  const outcome = await begin();
  rig.line.sync(records().add(1, THING).enter(THING, { score: 1 }));
  rig.line.sync(records().change(THING, { score: 2 }).say(ME, "hello"));
  await rig.wait(100);
  expect([outcome.room, rig.line.ops()]).toEqual([undefined, []]);
  await arrive();
  const room = outcome.room as Room;
  const said = vi.fn();
  room.onEvent("said", said);
  expect([hasFloor(room), room.entities.get(THING)?.get("score"), said.mock.calls.length]).toEqual([true, 2, 1]);
});

it("does not take the wait for the level for jitter", async () => {
  const arrive = delayFetch();
  const outcome = await begin();
  for (let i = 0; i < 30; i++) {
    await rig.wait(SYNC_MS);
    rig.line.sync();
  }
  await arrive();
  const room = outcome.room as Room;
  rig.frames(room, 1);
  expect(room.serverTime - room.renderTime).toBeLessThan(0.05);
});

it("keeps its link through a long download, by the waits that its pings bring", async () => {
  const arrive = delayFetch();
  const outcome = await begin();
  for (let i = 0; i < 7; i++) {
    await rig.wait(2000);
    expect(rig.line.ops("ping")).not.toEqual([]);
    rig.line.json(wire.WAIT, { ms: 10_000 });
  }
  await arrive();
  expect([outcome.room?.status, rig.lines.length]).toEqual(["connected", 1]);
});

it("resumes a link that is lost during the download, and drops the old one's syncs", async () => {
  const arrive = delayFetch();
  const outcome = await begin();
  rig.line.sync(records().add(1, THING).enter(THING));
  rig.line.hangUp(1006);
  await rig.wait(500);
  await rig.line.accept(undefined, { plugins: ["level"], level: info, resumed: true }, 700);
  await arrive();
  const room = outcome.room as Room;
  expect([hasFloor(room), room.entities.has(THING), fetched.mock.calls.length]).toEqual([true, false, 1]);
});

it("hears of a kick without waiting for the level", async () => {
  delayFetch();
  const outcome = await begin();
  rig.line.hangUp(4006, "out");
  await rig.wait(1);
  expect(outcome.error?.code).toBe("kicked");
});

it.each([
  ["an error", () => new Response("", { status: 502 })],
  ["a page", () => new Response("<!doctype html>")],
  ["a changed byte", () => new Response(bytes().fill(7, 40, 41))],
  ["too much", () => new Response(Uint8Array.of(...bytes(), 0))],
])("tries again past the cache after %s, and says so", async (_, wrong) => {
  fetched.mockImplementationOnce(async () => wrong());
  const outcome = await begin();
  await rig.wait(300);
  expect(hasFloor(outcome.room as Room)).toBe(true);
  expect(fetched.mock.calls.map(([, init]) => init.cache)).toEqual(["default", "reload"]);
  expect(console.warn).toHaveBeenCalledOnce();
});

it("asks the room's own server when the shared address leads to another", async () => {
  info.url = "./two/umpire";
  fetched.mockImplementationOnce(async () => new Response("", { status: 404 }));
  const outcome = await begin("wss://host/gems/umpire");
  await rig.wait(300);
  expect(`${fetched.mock.lastCall?.[0]}`).toBe(`https://host/gems/two/umpire?level=${info.id}`);
  expect([hasFloor(outcome.room as Room), vi.mocked(console.warn).mock.calls]).toEqual([true, []]);
});

it("gives up the seat when the level never comes, and tries afresh at the next join", async () => {
  fetched.mockImplementation(async () => new Response("", { status: 404 }));
  const outcome = await begin();
  await rig.wait(8000);
  expect(outcome.error?.code).toBe("unavailable");
  expect(outcome.error?.message).toContain("level from http://localhost/umpire: the server answered 404");
  expect(rig.line.closedWith).toBe(1000);

  fetched.mockImplementation(async () => new Response(bytes()));
  expect(hasFloor((await begin()).room as Room)).toBe(true);
});
