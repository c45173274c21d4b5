// How a page draws a set's member as it begins and ceases to be predicted. The test stands in for the module.
import { expect, it } from "vitest";
import type { Copy } from "../src/copy.ts";
import type { Entity } from "../src/index.ts";
import type { ValueType } from "../src/protocol.ts";
import { Member } from "../src/steps/member.ts";
import { Rig, records, THING } from "./rig.ts";

const STEP = 0.1; // metres a frame
const LEAD = 1.5; // metres
const HALF_TURN = { x: 0, y: 1, z: 0, w: 0 };

async function gliding() {
  const rig = new Rig();
  const joining = rig.join();
  await rig.line.accept(records().base().add(THING, THING).enter(THING, {}, 0));
  const room = await joining;
  const { session } = room;
  const puck = room.entities.get(THING) as Entity;
  const copy = session.replica.copies.get(THING) as Copy;
  const member = new Member(copy, session.playhead, { kind: "bool" } as ValueType);
  const server = { x: 0, teleports: 0, predicted: false };
  session.onFrame.add(() => {
    server.x += STEP;
    const prediction = { position: { x: server.x + LEAD, y: 0, z: 0 }, rotation: HALF_TURN, turns: true, reset: false };
    member.place(server.predicted ? prediction : undefined, server.predicted ? Uint8Array.of(1) : undefined, 1 / 60);
  });
  /** Plays a second, and returns how far each frame moved the puck, and the most that one turned it. */
  const play = () => {
    const moves: number[] = [];
    let turned = 0;
    for (let frame = 0; frame < 60; frame++) {
      const [x, w] = [puck.position.x, puck.rotation.w];
      if (frame % 2 === 0) rig.line.sync(records().enter(THING, { $teleports: server.teleports }, server.x));
      copy.enteredAt = 0; // the rig moves an entity only by entering it again
      rig.frames(room, 1);
      moves.push(puck.position.x - x);
      turned = Math.max(turned, Math.abs(Math.abs(puck.rotation.w) - Math.abs(w)));
    }
    return { moves, turned };
  };
  play();
  return { puck, copy, server, play };
}

it("fades between the past and the prediction", async () => {
  const { puck, copy, server, play } = await gliding();
  for (const predicted of [true, false, true, false]) {
    server.predicted = predicted;
    const { moves, turned } = play();
    expect(Math.min(...moves)).toBeGreaterThan(-1e-3);
    expect(Math.max(...moves)).toBeLessThan(2 * STEP);
    expect(turned).toBeLessThan(0.1);
    expect(puck.position.x > server.x).toBe(predicted);
    expect(Math.abs(puck.rotation.y)).toBeCloseTo(+predicted);
    expect([puck.predicted, !!copy.driver]).toEqual([predicted || undefined, predicted]);
  }
});

it("fades nothing across a teleport", async () => {
  const { server, play } = await gliding();
  for (const predicted of [true, false]) {
    Object.assign(server, { predicted, x: server.x + 50, teleports: server.teleports + 1 });
    expect(play().moves.filter((move) => Math.abs(move) > 2 * STEP)).toEqual([expect.closeTo(50, -1)]);
  }
});
