import { expect, test } from "vitest";
import moves from "../moves.json?raw"; // recorded by game_test.go, in `npm test`
import { firstDifference } from "./gen/sdk/testing.js";
import { step } from "./move";

test("the page predicts exactly what the server does", () => {
  expect(firstDifference(moves, step)).toBeUndefined();
});
