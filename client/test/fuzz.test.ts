import { expect, it } from "vitest";
import { UmpireError } from "../src/index.ts";
import { recorded } from "./golden.ts";
import { Rig } from "./rig.ts";
import { mutate, RUNS, seeded } from "./seeded.ts";

it("plays on or closes with a reason, whatever a message holds", { timeout: 30_000 + 20 * RUNS }, async () => {
  const outcomes = new Set<string>();
  for (let seed = 1; seed <= RUNS; seed++) {
    const below = seeded(seed);
    const rig = new Rig();
    const joining = rig.join({ resume: false }).catch((error: unknown) => error as UmpireError);
    await rig.line.open();
    const target = below(Math.min(recorded.length, 60));
    recorded.slice(0, target + 10).forEach((message, i) => {
      rig.now += 33;
      rig.line.deliver(i === target ? mutate(message, below) : message);
    });

    const room = await joining;
    let error = room instanceof Error ? room : room.error;
    if (!(room instanceof Error)) {
      room.update();
      for (const entity of room.entities.values()) expect(entity.position.x, `seed ${seed}`).toBeTypeOf("number");
      error ??= room.stats.desyncs ? new UmpireError("desync", "") : undefined;
      room.leave();
    }
    outcomes.add(error?.code ?? "unharmed");
    if (!error) continue;
    expect(error, `seed ${seed}`).toBeInstanceOf(UmpireError);
    // Only a damaged welcome's JSON may fail by accident. A sync is refused by a check.
    if (target > 0) expect(error.cause, `seed ${seed}`).not.toBeInstanceOf(TypeError);
  }
  outcomes.delete("incompatible");
  expect([...outcomes].sort()).toEqual(["desync", "protocol", "unharmed"]);
});
