import { expect, it } from "vitest";
import { UmpireError } from "../src/index.ts";
import { recorded } from "./golden.ts";
import { Rig } from "./rig.ts";

const RUNS = Number(process.env.FUZZ_RUNS ?? 1500);

/** A linear congruential generator: it returns integers below n. */
function seeded(seed: number): (n: number) => number {
  let state = Math.imul(seed, 0x9e3779b1);
  return (n) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * n);
  };
}

function mutate(message: Uint8Array, below: (n: number) => number): Uint8Array {
  const bytes = [...message];
  for (let edits = 1 + below(3); edits > 0; edits--) {
    const at = below(bytes.length);
    const mutations = [
      () => bytes.splice(at, 1, below(256)),
      () => bytes.splice(at, 1, bytes[at] ^ (1 << below(8))),
      () => bytes.splice(at, 0, below(40)),
      () => bytes.splice(at, 0, ...Array(below(11)).fill(0xff)),
      () => bytes.splice(at, 0, ...bytes.slice(below(bytes.length)).slice(0, 30)),
      () => bytes.splice(at, 1 + below(4)),
      () => bytes.splice(at),
    ];
    mutations[below(mutations.length)]();
  }
  return Uint8Array.from(bytes);
}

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
