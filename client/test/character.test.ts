import { expect, test } from "vitest";
import { stepCharacter } from "../src/character.ts";
import { levelOf, scenes } from "./collision-scenes.ts";

test.each([...scenes.keys()])("runs in scene %i match Go bit for bit", (i) => {
  const level = levelOf(scenes[i]);
  for (const { start, legs } of scenes[i].runs) {
    const state = { ...start };
    for (const { input, steps, end } of legs) {
      for (let step = 0; step < steps; step++) stepCharacter(scenes[i].config, level, state, input, 1 / 60);
      expect(state).toEqual(end);
    }
  }
});
