import { expect, it } from "vitest";
import { join, type Room } from "../src/index.ts";
import { watch } from "../src/replay/index.ts";
import { ME, plugins, Rig, ROOM, records, THING, URL } from "./rig.ts";

const ANN = ROOM + 5;
const CUED = 9;
const extent = { from: 600, to: 1200, players: [{ player: [5, 1], name: "Ann", own: true }] };

/** Opens a replay of ten seconds, with a thing at x = 0. */
async function opened() {
  const rig = new Rig();
  const opening = watch((options) => join(URL, options), "the-id", { socket: rig.socket, now: () => rig.now, plugins });
  await rig.line.accept(records().base().add(1, THING).enter(THING, {}, 0), { replay: extent } as never);
  const room = await opening;
  const { line } = rig;
  const cues = () => line.updates.splice(0).map((cue) => JSON.parse(new TextDecoder().decode(cue)));
  const said: string[] = [];
  room.onEvent("said", (text) => said.push(text as string));
  /** Sends syncs that each say their tick. */
  const stream = (after: number, to: number) => {
    for (let tick = after + 2; tick <= to; tick += 2) line.sync(records().say(THING, `${tick}`));
  };
  room.update();
  return { rig, line, room, replay: room.replay, cues, said, stream };
}

it("asks for the replay, and sends nothing but cues", async () => {
  const { rig, line, room, replay, cues, stream } = await opened();
  expect(line.hello).toMatchObject({ replay: "the-id", fresh: true });
  expect(replay).toMatchObject({ duration: 10, currentTime: 0, players: [{ id: ANN, name: "Ann", own: true }] });
  stream(600, 720);
  rig.frames(room, 30);
  expect(room.me.set("name", "x")).toBe(false);
  await expect(room.self.call("jump")).rejects.toMatchObject({ code: "refused" });
  expect(cues()).toEqual([{ serial: 0, tick: 0, view: [0, 0], until: 720 }]);
});

it.each([0.1, 1, 8])("plays smoothly at %f times the speed, and tells each event as it is drawn", async (speed) => {
  const { rig, room, replay, said, stream } = await opened();
  stream(600, 1200);
  replay.speed = speed;
  for (let frame = 1; frame <= 60; frame++) {
    rig.frames(room, 1);
    expect(room.renderTime).toBeCloseTo(10 + frame * 0.016667 * speed, 5);
    expect(room.serverTime).toBeCloseTo(room.renderTime, 5);
    expect(said.length).toBe(Math.floor(replay.currentTime * 30 + 1e-6));
  }
});

it("stands still while paused, for longer than a link may be silent", async () => {
  const { rig, room, replay, said, stream } = await opened();
  stream(600, 720);
  rig.frames(room, 10);
  replay.paused = true;
  const before = [room.renderTime, said.length];
  await rig.wait(60_000);
  rig.frames(room, 10);
  expect([room.renderTime, said.length, room.status, room.stalled]).toEqual([...before, "connected", false]);
});

it("waits for a slow link, and pauses at the end", async () => {
  const { rig, room, replay, cues, stream } = await opened();
  stream(600, 690);
  rig.frames(room, 200);
  expect([replay.currentTime, replay.paused]).toEqual([1.5, false]);
  expect(cues().at(-1).until).toBeGreaterThan(750);
  stream(690, 1200);
  rig.frames(room, 600);
  expect([replay.currentTime, replay.paused]).toEqual([10, true]);
});

it("seeks back and forth with one seek under way, and tells no event on the way", async () => {
  const { rig, line, room, replay, cues, said, stream } = await opened();
  const at = (x: number) => records().base().add(1, THING).enter(THING, {}, x);
  stream(600, 720);
  cues();
  for (const time of [8, 6, 0.51]) replay.currentTime = time;
  expect([replay.currentTime, replay.seeking]).toEqual([expect.closeTo(0.51), true]);
  expect(cues()).toMatchObject([{ serial: 1, tick: 1080 }]);
  stream(720, 730); // These were on their way.
  line.json(CUED, { serial: 1 });
  line.full(1080, at(8));
  stream(1080, 1100);
  rig.frames(room, 1);
  expect(room.entities.get(THING)?.position.x).toBe(8);
  expect(cues()).toMatchObject([{ serial: 2, tick: 630 }]);

  line.json(CUED, { serial: 2 });
  line.full(630, at(1));
  stream(630, 700);
  rig.frames(room, 2);
  expect([room.entities.get(THING)?.position.x, replay.seeking, said]).toEqual([1, false, ["632"]]);
  expect(room.serverTime).toBeCloseTo(10.51 + 2 * 0.016667, 5);
});

it("makes the chosen player `me` before their entities are added again", async () => {
  const { line, room, replay, cues } = await opened();
  const mine: number[] = [];
  (room as Room).onAdd((entity) => entity.owner === room.me.id && mine.push(entity.id));
  expect(() => (replay.view = THING)).toThrow(/one of its players/);
  replay.view = ANN;
  expect(cues().at(-1)).toMatchObject({ serial: 1, tick: 600, view: [5, 1] });
  expect(room.me.id).toBe(ME);
  line.json(CUED, { serial: 1 });
  line.full(0, records().base());
  const $player = { connected: true, spectator: false, bot: false };
  const $owner = { player: ANN, may: 1 };
  line.full(600, records().base().add(1, THING, ANN).enter(THING, { $owner }, 0).enter(ANN, { $player }));
  expect([room.me.id, mine, replay.seeking]).toEqual([ANN, [THING], false]);
  expect(room.entities.get(THING)?.control).toBeUndefined();
});

it("refuses an empty id, which a server that records nothing gives", async () => {
  await expect(watch(join, "")).rejects.toMatchObject({ code: "not-found" });
});
