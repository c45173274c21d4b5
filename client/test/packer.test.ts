import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { roundInput } from "../src/input.ts";
import { Track } from "../src/motion/index.ts";
import { Packer, type Sample } from "../src/packer.ts";
import { OP_INPUT, type ValueType } from "../src/protocol.ts";
import { Writer } from "../src/writer.ts";
import { OpReader } from "./ops.ts";

/** packed_test.go writes these, and says what each field is. */
interface Given {
  entity: number;
  epoch: number;
  number?: number;
  input?: string;
  move?: string;
  parts?: (number | null)[];
  exact?: boolean;
}
interface Update {
  ack: [number, number];
  idle?: number;
  steps: Given[][];
  bytes: string;
}

const lines = readFileSync(new URL("../testdata/packed.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n");
const head: { tickRate: number; input: ValueType; keyframes: string[] } = JSON.parse(lines[0]);
const updates: Update[] = lines.slice(1).map((line) => JSON.parse(line));
const unhex = (text = "") => new Uint8Array(Buffer.from(text, "hex"));

function sample({ entity, epoch, number, input, move, parts = [], exact }: Given, places: number[]): Sample {
  if (number) {
    const value = unhex(input);
    const channels = roundInput(head.input, value);
    const op = new Writer().byte(OP_INPUT).entity(entity).uint(epoch).uint(number).bytes(value).take();
    return { entity, epoch, number, op, ...channels };
  }
  const track = new Track();
  track.readState(unhex(head.keyframes[entity % head.keyframes.length]), 0);
  const format = track.moveFormat(places);
  const values = parts.map((part, i) => (part === null ? undefined : part * (i < 7 ? 2 ** format[+(i >= 3)] : 1)));
  return { entity, epoch, op: unhex(move), format, values, exact };
}

it("packs the bytes that Go packs", () => {
  const packer = new Packer(Math.ceil(1e6 / head.tickRate));
  for (const [i, { ack, idle, steps, bytes }] of updates.entries()) {
    packer.ack(...ack);
    if (idle) packer.idle(idle);
    for (const step of steps) packer.step(step.map((given) => sample(given, packer.grid.places)));
    expect(Buffer.from(packer.long().take()).toString("hex"), `update ${i}`).toBe(bytes);
  }
});

it("says each point to a reader that was written from the protocol's page", () => {
  const reader = new OpReader(head.tickRate);
  for (const { steps, bytes } of updates) {
    const read = reader.read(unhex(bytes)).filter(({ entity }) => entity);
    const wanted = steps.flat().map(({ entity, epoch, number, parts }) => {
      const near = parts?.map((part) => (part === null ? undefined : expect.closeTo(part, 3)));
      return number ? { entity, epoch, id: number } : { entity, epoch, parts: near };
    });
    expect(read).toMatchObject(wanted);
  }
});
