import { describe, expect, it } from "vitest";
import type { Control, Entity } from "../src/index.ts";
import * as wire from "../src/protocol.ts";
import { ME, Rig, records, SYNC_MS, THING, thrown } from "./rig.ts";

async function controlling() {
  const rig = new Rig();
  const room = await rig.joined(records().base().owned(THING).reset(THING, 7));
  const entity = room.entities.get(THING) as Entity;
  return { rig, room, entity, control: entity.control as Control };
}

const total = (ops: { micros?: number }[]) => ops.reduce((sum, { micros = 0 }) => sum + micros, 0);

describe("a control", () => {
  it("sends two steps an update, with only what changed", async () => {
    const { rig, room, control } = await controlling();
    room.onStep((dt) => (control.position.x += 60 * dt));
    rig.frames(room, 2);
    const step = { op: "step", micros: 16_667 };
    const move = { op: "move", entity: THING, epoch: 7, flags: wire.HAS_POSITION };
    expect(rig.line.updates).toHaveLength(1);
    expect(rig.line.ops()).toMatchObject([{ op: "ack", tick: 600 }, step, { ...move, x: 1 }, step, { ...move, x: 2 }]);
    control.position.x = 2000.001;
    control.mode = "swim";
    rig.frames(room, 2);
    expect(rig.line.ops("move")).toMatchObject([
      { x: 2001.001, mode: "swim" },
      { flags: wire.HAS_POSITION | wire.WIDE },
    ]);
  });

  it("accounts for all the time that passes, and catches up half a second at most", async () => {
    const { rig, room, control } = await controlling();
    const start = rig.now;
    rig.frames(room, 30);
    expect(rig.line.ops()).toEqual([]);
    let steps = 0;
    room.onStep(() => (control.position.x = ++steps));
    rig.now += 10_000;
    room.update();
    const claimed = total(rig.line.ops("step")) / 1000;
    expect(steps).toBe(29);
    expect(rig.now - start - claimed).toBeGreaterThanOrEqual(0);
    expect(rig.now - start - claimed).toBeLessThan(16.667);
  });

  it.each([
    { page: "a hidden tab, which acknowledges meanwhile", live: true, slowBefore: false, steps: 1 },
    { page: "a page that was blocked, and so silent", live: false, slowBefore: false, steps: 26 },
    { page: "a page that is often slow", live: true, slowBefore: true, steps: 26 },
  ])("runs $steps of the steps in a long frame of $page", async ({ live, slowBefore, steps }) => {
    const { rig, room, control } = await controlling();
    const start = rig.now;
    let ran = 0;
    room.onStep(() => (control.position.x = ++ran));
    rig.frames(room, 30);
    if (slowBefore) rig.now += 18 * 16.667;
    rig.frames(room, 30);
    ran = 0;
    for (let syncs = 0; syncs < 13; syncs++) {
      rig.now += 2 * 16.667;
      if (live) rig.line.sync();
    }
    room.update();
    expect(ran).toBe(steps);
    // What was dropped is still accounted for, as idle time.
    room.leave();
    expect(total(rig.line.ops("step")) / 1000).toBeCloseTo(rig.now - start, 0);
  });

  it("follows the server while it is frozen, and sends only its rotation until a reset releases it", async () => {
    const { rig, room, entity, control } = await controlling();
    const owner = (may: number) => ({ $owner: { player: ME, may } });
    room.onStep(() => {
      control.position.x += 1;
      control.velocity.x = 60;
    });
    rig.frames(room, 2);
    rig.line.sync(
      records()
        .enter(THING, owner(wire.MAY_MOVE | wire.FROZEN), 5)
        .correct(THING, 3),
    );
    rig.line.ops();
    rig.frames(room, 10);
    expect([entity.frozen, entity.control, entity.get("$owner")?.may]).toEqual([true, control, wire.MAY_MOVE]);
    expect([control.position.x, entity.position.x, control.velocity.x]).toEqual([5, 5, 0]);
    expect(rig.line.ops("move")).toEqual([]);

    control.rotation = { x: 0, y: 1, z: 0, w: 0 };
    rig.frames(room, 2);
    expect(rig.line.ops("move")).toMatchObject([{ flags: wire.HAS_ROTATION }]);

    rig.line.sync(records().change(THING, owner(wire.MAY_MOVE)).reset(THING, 8, 5));
    rig.frames(room, 2);
    expect(entity.frozen).toBe(false);
    expect(rig.line.ops("move")[0]).toMatchObject({ epoch: 8, x: 6 });
  });

  it("puts a call made in a step after that step's move", async () => {
    const { rig, room, entity, control } = await controlling();
    const stop = room.onStep(() => {
      entity.send("jump");
      control.position.x++;
      stop();
    });
    rig.frames(room, 2);
    expect(rig.line.ops().map(({ op }) => op)).toEqual(["ack", "step", "move", "ack", "call"]);
  });

  it("is drawn evenly on a 144 Hz screen", async () => {
    const { rig, room, entity, control } = await controlling();
    room.onStep((dt) => (control.position.x += 8 * dt));
    rig.frames(room, 2);
    for (let i = 0; i < 50; i++) {
      const before = entity.position.x;
      rig.now += 1000 / 144;
      room.update();
      expect(entity.position.x - before).toBeCloseTo(8 / 144, 4);
    }
  });

  it("applies corrections at once, before the game's step", async () => {
    const { rig, room, control } = await controlling();
    const seen: unknown[] = [];
    control.ease = 0;
    room.onCorrection((_, { offset }) => seen.push(offset?.x));
    room.onStep(() => seen.push(control.position.x));
    rig.line.sync(records().correct(THING, -1).correct(THING, -2));
    rig.frames(room, 2);
    expect(seen).toEqual([-1, -2, -3, -3]);
    expect(rig.line.ops("move")).toMatchObject([{ x: -3, progress: 512 }]);
  });

  it("eases corrections in order, and reports exactly the part applied", async () => {
    const { rig, room, control } = await controlling();
    rig.line.sync(records().correct(THING, 4).correct(THING, -1));
    rig.frames(room, 10);
    const moves = rig.line.ops("move");
    expect(moves).toHaveLength(6);
    for (const { x, progress = 0 } of moves) {
      expect(x).toBe((4 * Math.min(progress, 256) - Math.max(progress - 256, 0)) / 256);
    }
    expect(control.position.x).toBe(3);
  });

  it("sends a corrected rotation back, and adds an impulse to the velocity", async () => {
    const { rig, room, control } = await controlling();
    const correction = records()
      .byte(wire.TAG_CORRECTION)
      .entity(THING)
      .byte(wire.HAS_ROTATION | wire.HAS_IMPULSE);
    control.velocity.y = 1;
    rig.line.sync(correction.quat({ x: 0, y: 0, z: 0, w: 1 }, 4).vec({ x: 0, y: 5, z: 0 }, 4));
    rig.frames(room, 2);
    expect(control.velocity.y).toBe(6);
    expect(rig.line.ops("move")).toMatchObject([{ flags: wire.HAS_ROTATION }]);
  });

  it("rounds its moves, but not those that answer a rotation or a fine offset", async () => {
    const { rig, room, control } = await controlling();
    control.ease = 0;
    room.onStep(() => (control.position.x += 0.1));
    const rounded = (correction = records()) => {
      rig.line.ops();
      rig.line.sync(correction);
      rig.frames(room, 2);
      const [{ x = 0 }] = rig.line.ops("move");
      expect(x).toBeCloseTo(control.position.x - 0.1, 3);
      return Math.abs(x - (control.position.x - 0.1)) > 1e-6;
    };
    const turn = records().byte(wire.TAG_CORRECTION).entity(THING).byte(wire.HAS_ROTATION).quat(control.rotation, 4);
    const offset = (x: number) => records().correct(THING, x);
    rounded(offset(1));
    expect([offset(0.3), offset(0.001), records(), turn].map((sync) => rounded(sync))).toEqual([
      true,
      false,
      true,
      false,
    ]);
  });

  it("sends under 16 bytes in 1/30 s as it runs and turns", async () => {
    const { rig, room, control } = await controlling();
    let time = 0;
    room.onStep((dt) => {
      time += dt;
      const yaw = 2 * Math.sin(2 * time) + 0.01 * Math.sin(time ** 3);
      control.position.x += 8 * Math.sin(yaw) * dt;
      control.position.z += 8 * Math.cos(yaw) * dt;
      control.rotation = { x: 0, y: Math.sin(yaw / 2), z: 0, w: Math.cos(yaw / 2) };
    });
    for (let i = 0; i < 900; i++) {
      rig.line.sync();
      rig.frames(room, 2);
    }
    expect(rig.line.updates.reduce((sum, { length }) => sum + length, 0) / 900).toBeLessThan(16);
    expect(rig.line.ops("move")).toHaveLength(1800);
  });

  it("forgets corrections and its mode on a reset, and ends with the right to move", async () => {
    const { rig, room, entity, control } = await controlling();
    const seen: unknown[] = [];
    room.onControl((_, given) => seen.push(given?.position.x));
    const corrections: unknown[] = [];
    room.onCorrection((_, { offset, reset }) => corrections.push([offset?.x, reset]));
    control.mode = "fly";
    rig.line.sync(records().correct(THING, 4).reset(THING, 8, 50));
    expect(corrections).toEqual([
      [4, undefined],
      [50, true],
    ]);
    expect([entity.position.x, control.mode]).toEqual([50, ""]);
    control.position.x++;
    rig.frames(room, 10);
    expect(rig.line.ops("move")).toMatchObject([
      { op: "move", entity: THING, epoch: 8, flags: wire.HAS_POSITION, x: 51 },
    ]);

    rig.line.sync(records().change(THING, { $owner: { player: ME, may: 2 } }));
    control.position.x++;
    rig.frames(room, 4);
    expect([seen, entity.control, rig.line.ops("move")]).toEqual([[0, 50, undefined], undefined, []]);
  });

  it("undoes a step that is not finite", async () => {
    const { rig, room, entity, control } = await controlling();
    control.position.x = Number.NaN;
    rig.frames(room, 4);
    expect([entity.position.x, rig.line.ops("move")]).toEqual([0, []]);
    expect(thrown.splice(0)).toMatchObject([{ code: "invalid" }]);
  });

  it("splits updates at the limit, between steps, and starves no entity", async () => {
    const rig = new Rig();
    const ids = Array.from({ length: 70 }, (_, i) => THING + i);
    const state = records().base();
    for (const id of ids) state.owned(id);
    for (const id of ids) state.reset(id, 1);
    const room = await rig.joined(state);
    room.onStep(() => {
      for (const { control } of room.entities.values()) if (control) control.position.x++;
    });
    rig.frames(room, 4);
    for (const update of rig.line.updates) expect(update.length).toBeLessThanOrEqual(1024);
    const updates = rig.line.read();
    for (const ops of updates) expect(ops.slice(0, 2)).toMatchObject([{ op: "ack" }, { op: "step" }]);
    const moves = updates.flat().filter(({ op }) => op === "move");
    expect(new Set(moves.map(({ entity }) => entity)).size).toBe(ids.length);
  });
});

describe("interpolation", () => {
  /** Watches an entity whose x is its sync's number, with syncs that arrive `late(n)` ms late. */
  async function watching(late: (sync: number) => number, fields: (sync: number) => object = () => ({})) {
    const rig = new Rig();
    const room = await rig.joined(records().base().add(1, THING).enter(THING, {}, 0));
    const entity = room.entities.get(THING) as Entity;
    const start = rig.now;
    let next = 1;
    const frame = () => {
      for (const end = rig.now + 5; rig.now < end; rig.now++) {
        for (; start + next * SYNC_MS + late(next) <= rig.now; next++) {
          rig.line.sync(records().enter(THING, { ...fields(next) }, next));
        }
      }
      room.update();
      return entity.position.x;
    };
    return { rig, room, entity, play: (ms: number) => Array.from({ length: ms / 5 }, frame) };
  }

  const strides = (xs: number[]) => xs.slice(1).map((x, i) => (x - xs[i]) / (5 / SYNC_MS));

  it("draws one sync behind on a steady link, and tells the server that moment", async () => {
    const { rig, room, entity, play } = await watching(() => 0);
    const x = play(2010).pop() as number;
    expect(2010 / SYNC_MS - x).toBeCloseTo(1, 1);
    expect(x).toBeCloseTo((room.renderTime - 10) * 30, 6);
    expect(entity.latest.position.x).toBeCloseTo(60, 6);

    rig.line.sync(records().enter(THING, {}, 61));
    entity.send("jump");
    room.leave();
    const { tick = 0, micros = 0 } = rig.line.ops("ack").pop() ?? {};
    expect([tick, entity.position.x]).toEqual([722, x]);
    expect((tick / 60 - micros / 1e6 - 10) * 30).toBeCloseTo(x, 4);
  });

  it("grows its buffer for jitter, and then never strays 5% from the true speed", async () => {
    const { play } = await watching((sync) => (sync % 4) * 25);
    play(4000);
    for (const stride of strides(play(3000))) expect(Math.abs(stride - 1)).toBeLessThan(0.0501);
  });

  it("holds the last sample through a stall, and never goes back", async () => {
    const { play } = await watching((sync) => (sync > 30 && sync < 50 ? (50 - sync) * SYNC_MS : 0));
    const xs = play(5000);
    expect(xs[1600 / 5]).toBeCloseTo(30, 6);
    expect(Math.min(...strides(xs))).toBeGreaterThanOrEqual(0);
  });

  it("snaps across a teleport", async () => {
    const { play } = await watching(
      () => 0,
      (sync) => (sync > 10 ? { $teleports: 1 } : {}),
    );
    const xs = play(1000);
    expect(xs.filter((x) => x > 10.001 && x < 10.999)).toEqual([]);
    expect(xs.filter((x) => x > 11.001 && x < 11.999)).not.toEqual([]);
  });

  it("acknowledges from a hidden tab, and returns to the present", async () => {
    const rig = new Rig();
    const room = await rig.joined(records().base().add(1, THING).enter(THING, {}, 0));
    room.update();
    for (let sync = 1; sync <= 300; sync++) {
      rig.now += SYNC_MS;
      rig.line.sync(records().enter(THING, {}, sync));
    }
    const ticks = rig.line.ops("ack").map(({ tick = 0 }) => tick);
    expect(ticks.length).toBeGreaterThanOrEqual(42);
    expect(ticks.length).toBeLessThanOrEqual(50);
    room.update();
    expect(room.entities.get(THING)?.position.x).toBeCloseTo(299, 3);
  });
});
