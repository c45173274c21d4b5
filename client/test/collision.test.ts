import { expect, test } from "vitest";
import { box, Layers, Level, sphere } from "../src/collision/index.ts";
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

test("a query meets only the colliders that block its layers, which are the walkers' unless it says", () => {
  const level = new Level();
  for (const [i, blocks] of [Layers.sight, Layers.walkers, Layers.walkers | Layers.shots, undefined].entries()) {
    level.add({ shape: sphere(0.25), position: { x: i + 1, y: 0, z: 0 }, blocks });
  }
  const [from, to] = [0, 9].map((x) => ({ x, y: 0, z: 0 }));
  const answers = [undefined, Layers.shots, Layers.sight, Layers.own, 0].map((layers) => [
    level.ray(from, to, layers)?.id,
    level.sweep({ shape: sphere(0.1), position: from }, to, layers)?.id,
    level.overlap({ shape: sphere(9), position: from }, layers),
    !!level.penetration({ shape: sphere(1), position: from }, layers),
  ]);
  expect(answers).toEqual([
    [2, 2, [2, 3, 4], false],
    [3, 3, [3, 4], false],
    [1, 1, [1, 4], true],
    [4, 4, [4], false],
    [1, 1, [1, 2, 3, 4], true],
  ]);
});
