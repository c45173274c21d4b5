// The server repeats a page's guesses, so the two must agree. Go's internal/extrapolate writes the vectors.
import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { Level } from "../src/collision/level.ts";
import { Blend } from "../src/extrapolate/blend.ts";
import { Path } from "../src/extrapolate/path.ts";
import { length, sub } from "../src/math.ts";

const vectors = JSON.parse(readFileSync(new URL("../testdata/extrapolation.json", import.meta.url), "utf8"));

it("guesses the paths that Go does", () => {
  const level = new Level();
  for (const collider of vectors.level) level.add(collider);
  expect(vectors.paths.length).toBeGreaterThan(30);
  for (const { settings, samples, rates, drawn } of vectors.paths) {
    const path = new Path(settings, samples[0], samples[1], samples[2], rates);
    for (const { lead, position } of drawn) expect(length(sub(path.at(lead, level), position))).toBeLessThan(1e-4);
  }
});

it("blends as Go does, and says so in the same bytes", () => {
  const blend = new Blend();
  for (const { time, newest, op } of vectors.frames) {
    blend.moveTo(time, newest / 60);
    expect(blend.terms.length ? Buffer.from(blend.encode(60)).toString("hex") : undefined, `at ${time}`).toBe(op);
  }
});
