import { readFileSync } from "node:fs";
import { expect, it, onTestFinished, vi } from "vitest";
import { plugins as names } from "../../internal/tools/plugins.mjs";
import { type join, Weapon } from "../src/index.ts";
import { plugins, Rig } from "./rig.ts";

it("has every plugin but the steps in plugins.js, and what refuses meshes", () => {
  expect(Object.keys(plugins).sort()).toEqual([...names.filter((name) => name !== "steps"), "meshes"].sort());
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

it("refuses the plugins of another build", async () => {
  vi.doMock("../src/plugins.ts", () => ({ ...plugins, BUILD: "another" }));
  onTestFinished(() => vi.doUnmock("../src/plugins.ts"));
  const rig = new Rig();
  const joining = rig.join({ plugins: {} }).catch((error) => error.code);
  await rig.line.accept(undefined, { plugins: ["predict"] });
  expect(await joining).toBe("incompatible");
});

it("needs no file beside Go's client.Bundle", async () => {
  const text = readFileSync(new URL("../whole.bundle.js", import.meta.url), "base64");
  const alone: { join: typeof join } = await import(/* @vite-ignore */ `data:text/javascript;base64,${text}`);
  const rig = new Rig();
  const joining = alone.join("ws://host/umpire", { socket: rig.socket });
  await rig.line.accept(undefined, { plugins: ["predict", "weapon"] });
  expect((await joining).status).toBe("connected");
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
