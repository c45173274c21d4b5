import { expect, test } from "vitest";
import { Level, sphere, stepCharacter } from "../src/index.ts";
import { vec3 } from "../src/math.ts";
import { answerThrough } from "../src/steps/meshes.ts";

test("nothing moves through a level with a mesh while its module is down", () => {
  const level = new Level();
  answerThrough(level, 0, () => undefined);
  const state = { position: vec3(0, 5), velocity: vec3(1), airborne: true };
  const before = structuredClone(state);
  stepCharacter({}, level, state, { x: 1, z: 0, jump: false }, 1 / 60);
  expect(state).toEqual(before);
  const stopped = { id: 0, fraction: 0, point: vec3(0, 5), normal: vec3(0, 1) };
  expect(level.ray(vec3(0, 5), vec3())).toEqual(stopped);
  expect(level.sweep({ shape: sphere(1), position: vec3(0, 5) }, vec3())).toEqual(stopped);
});
