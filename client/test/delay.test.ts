import { expect, it } from "vitest";
import * as wire from "../src/protocol.ts";
import { Rig, records, SYNC_MS, welcome } from "./rig.ts";

async function hold(rig: Rig, ms: number): Promise<void> {
  rig.line.json(wire.NOTICE, { kind: "delay", message: "", deadlineMs: ms });
  rig.line.json(wire.WAIT, { ms });
  await rig.wait(ms);
}

it("waits out a spectator's delay in joining, and says how long that is", async () => {
  const rig = new Rig();
  const waits: number[] = [];
  const joining = rig.join({ spectate: true, onDelay: (ms) => waits.push(ms) });
  await rig.line.open();
  rig.line.json(wire.WELCOME, welcome);
  await hold(rig, 90_000);
  expect(waits).toEqual([90_000]);
  rig.line.full(600, records().base());
  expect([(await joining).serverTime, rig.lines.length]).toEqual([10, 1]);
});

it("sets its clock afresh when the delay grows, and takes the wait for no stall", async () => {
  const rig = new Rig();
  const room = await rig.joined();
  const stalls: boolean[] = [];
  room.onStall((stalled) => stalls.push(stalled));
  for (let i = 0; i < 30; i++) {
    rig.now += SYNC_MS;
    rig.line.sync();
  }
  await hold(rig, 20_000);
  rig.line.sync();
  expect(room.serverTime).toBeCloseTo(662 / 60, 3);
  expect([stalls, room.status]).toEqual([[], "connected"]);
});
