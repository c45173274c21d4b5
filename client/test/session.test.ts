import { describe, expect, it } from "vitest";
import type { Entity, Room } from "../src/index.ts";
import { type Frame, frames, recorded } from "./golden.ts";
import { Rig, SYNC_MS } from "./rig.ts";

async function replay() {
  const rig = new Rig();
  const joining = rig.join();
  await rig.line.open();
  for (const message of recorded.slice(0, 2)) rig.line.deliver(message);
  const room = await joining;
  const play = (after: (frame: Frame) => void = () => {}) => {
    for (let i = 2; i < frames.length; i++) {
      rig.now += SYNC_MS;
      rig.line.deliver(recorded[i]);
      after(frames[i]);
    }
  };
  const avatar = [...room.entities.values()].find((entity) => entity.control) as Entity;
  return { rig, room, avatar, play };
}

function expectTransforms(room: Room, transforms: number[][]): void {
  expect([...room.entities.values()].filter((entity) => entity.hasTransform)).toHaveLength(transforms.length);
  for (const [id, x, y, z, ...q] of transforms) {
    const { position, rotation } = (room.entities.get(id) as Entity).latest;
    expect(position).toEqual({ x, y, z });
    const unit = q.map((part) => expect.closeTo(part / Math.hypot(...q), 12));
    expect([rotation.x, rotation.y, rotation.z, rotation.w]).toEqual(unit);
  }
}

describe("a session recorded from a real room", () => {
  it("is seen as the Go client saw it, and every checksum matches", async () => {
    const { rig, room, play } = await replay();
    let seen: Record<string, number> = {};
    const kinds = new Set<string>();
    const count = (kind: string, n = 1) => {
      seen[kind] = (seen[kind] ?? 0) + n;
      kinds.add(kind);
    };
    room.onRemove((entity, reason) => {
      count(reason);
      if (reason === "destroyed")
        Object.assign(seen, { lastLaps: entity.get("laps"), lastX: entity.latest.position.x });
    });
    room.onEvent("bell", (n) => count("bell", n));
    room.onCorrection((_, { offset }) => count("corrected", offset?.x));
    play(({ message: _, transforms, ...wanted }) => {
      seen.laps = [...room.entities.values()].reduce((sum, entity) => sum + (entity.get("laps") ?? 0), 0);
      expect(seen).toEqual(wanted);
      if (transforms) expectTransforms(room, transforms);
      seen = {};
    });
    expect([...kinds].sort()).toEqual(["bell", "corrected", "destroyed", "hidden"]);
    expect([room.status, room.stats.desyncs, rig.line.ops("resync")]).toEqual(["connected", 0, []]);
  });

  it("carries every kind of value", async () => {
    const { room, avatar, play } = await replay();
    play();
    expect([avatar.owner, avatar.team]).toEqual([room.me.id, 2]);
    expect(avatar.get("all")).toEqual({
      on: true,
      small: -128,
      byte: 255,
      count: -5,
      huge: 2n ** 64n - 1n,
      signed: -(2n ** 63n),
      level: 0.5,
      odd: Number.NaN,
      text: "Zoë",
      data: Uint8Array.of(1, 2),
      aim: { x: 0.1, y: 0, z: 0 },
      turn: { x: 0, y: 0, z: 0, w: 1 },
      who: room.me.id,
      list: [[-1, 300]],
    });
  });

  it.each<[string, unknown]>([
    ["byte", 254],
    ["text", null],
  ])("asks once for the full state when %s is tampered with, and is mended by it", async (field, value) => {
    const { rig, room, avatar, play } = await replay();
    const truth = structuredClone(avatar.get("all"));
    avatar.get("all")[field] = value;
    play();
    expect([room.stats.desyncs, rig.line.ops("resync").length]).toEqual([1, 1]);
    rig.line.deliver(recorded[1]);
    expect([avatar.get("all"), room.stats.desyncs]).toEqual([truth, 1]);
  });
});
