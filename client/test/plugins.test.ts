import { expect, it, vi } from "vitest";
import { plugins as names } from "../../internal/tools/plugins.mjs";
import { Weapon } from "../src/index.ts";
import * as plugins from "../src/plugins.ts";
import { Rig } from "./rig.ts";

it("has every plugin but the steps in plugins.js", () => {
  expect(Object.keys(plugins).sort()).toEqual(names.filter((name) => name !== "steps").sort());
});

it("loads the plugins that a page did not pass, and then takes what arrived meanwhile", async () => {
  const logged = vi.spyOn(console, "error");
  const rig = new Rig();
  const joining = rig.join({ plugins: {} });
  await rig.line.accept(undefined, { plugins: ["predict"] });
  const room = await joining;
  expect(room.status).toBe("connected");
  expect(room.players.size).toBe(1);
  expect(logged).not.toHaveBeenCalled();
  expect(rig.lines).toHaveLength(1);
});

it("takes a close that arrives during the load after the state that came before it", async () => {
  const rig = new Rig();
  const joining = rig.join({ plugins: {} });
  await rig.line.accept(undefined, { plugins: ["predict"] });
  rig.line.hangUp(4006, "out");
  const room = await joining;
  expect([room.status, room.error?.code]).toEqual(["closed", "kicked"]);
});

it("names the trigger that a room without any lacks", async () => {
  const rig = new Rig();
  const joining = rig.join();
  await rig.line.accept();
  const room = await joining;
  expect(() => new Weapon(room, "fire")).toThrow('this room has no trigger "fire"');
});
