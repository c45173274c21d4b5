import { describe, expect, it, vi } from "vitest";
import type { JoinOptions } from "../src/index.ts";
import { Rig } from "./rig.ts";

const INCOMPATIBLE = 4001;

/** Joins in a page, and counts its reloads. */
async function playing(resume: string, options?: JoinOptions) {
  const reload = vi.fn();
  vi.stubGlobal("location", { href: "http://localhost/", reload });
  const rig = new Rig();
  const joining = rig.join(options);
  await rig.line.accept(undefined, { resume });
  return { rig, reload, room: await joining };
}

describe("a restart", () => {
  it("is resumed from at once, and only the first time", async () => {
    const { rig } = await playing("a~r1");
    rig.line.hangUp(1001, "the server is restarting");
    await rig.wait(1);
    expect(rig.lines).toHaveLength(2);
    rig.line.hangUp(1001, "the server is restarting");
    await rig.wait(249);
    expect(rig.lines).toHaveLength(2);
    await rig.wait(251);
    expect(rig.lines).toHaveLength(3);
  });

  it.each([
    ["reloads a page whose room is kept", "a~r1", {}, 1],
    ["does not reload one that says so", "a~r1", { reload: false }, 0],
    ["does not reload one whose room has gone", "a", {}, 0],
  ])("on a new build %s", async (_, token, options, reloads) => {
    const { rig, reload, room } = await playing(token, options);
    rig.line.hangUp(1006);
    await rig.wait(250);
    await rig.line.open();
    rig.line.hangUp(INCOMPATIBLE);
    expect([room.error?.code, reload.mock.calls.length]).toEqual(["incompatible", reloads]);
  });

  it("cannot make a page loop", async () => {
    const { rig, reload } = await playing("a~r1");
    rig.line.hangUp(INCOMPATIBLE); // It was not resuming.
    const joining = rig.join();
    await rig.line.open();
    rig.line.hangUp(INCOMPATIBLE);
    await expect(joining).rejects.toMatchObject({ code: "incompatible" });
    expect(reload).not.toHaveBeenCalled();
  });
});
