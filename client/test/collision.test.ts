import { expect, test } from "vitest";
import { box, Level } from "../src/collision/index.ts";
import { vec3 } from "../src/math.ts";
import { levelOf, scenes } from "./collision-scenes.ts";

test.each([...scenes.keys()])("queries in scene %i match Go bit for bit", (i) => {
  const level = levelOf(scenes[i]);
  for (const { id, position, to, ray, sweep, overlap } of scenes[i].queries) {
    const collider = { ...scenes[i].colliders[id - 1], position };
    expect(level.ray(position, to)).toEqual(ray.id ? ray : undefined);
    expect(level.sweep(collider, to)).toEqual(sweep.id ? sweep : undefined);
    expect(level.overlap(collider)).toEqual(overlap);
  }
});

test("a collider moves, and stays gone once removed", () => {
  const level = new Level();
  const at = (x: number) => ({ shape: box(vec3(2, 2, 2)), position: vec3(x) });
  const id = level.add(at(3));
  level.move(id, at(6));
  expect(level.ray(vec3(), vec3(10))?.fraction).toBe(0.5);
  expect(level.ray(vec3(), vec3(Number.NaN))).toBeUndefined();
  level.remove(id);
  level.move(id, at(6));
  expect(level.ray(vec3(), vec3(10))).toBeUndefined();
});
