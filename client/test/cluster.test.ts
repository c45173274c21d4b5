import { describe, expect, it, vi } from "vitest";
import * as wire from "../src/protocol.ts";
import { Rig } from "./rig.ts";

const HOME = "wss://play.test/umpire";
const AWAY = "wss://b.test/umpire";

async function redirect(rig: Rig): Promise<void> {
  await rig.line.open();
  rig.line.json(wire.REDIRECT, { url: AWAY, ticket: "t" });
}

it.each(["umpire", "umpire/", "umpire/?a=/b"])(
  "resolves each redirect beside %s, and so keeps a prefix",
  async (mount) => {
    const rig = new Rig();
    void rig.join({}, `https://play.test/games/7/${mount}`);
    for (const url of ["./one/umpire", "./two/umpire"]) {
      await rig.line.open();
      rig.line.json(wire.REDIRECT, { url });
    }
    expect(rig.line.url).toBe("wss://play.test/games/7/two/umpire");
  },
);

describe("when a server of a cluster has been killed", () => {
  it("starts a join again if it is sent there", async () => {
    const rig = new Rig();
    const joining = rig.join({}, HOME);
    await redirect(rig);
    rig.line.hangUp(1006);
    await rig.wait(1000);
    await rig.line.accept();
    expect(rig.lines.map((line) => line.url)).toEqual([HOME, AWAY, HOME]);
    expect(rig.line.hello).not.toHaveProperty("ticket");
    expect((await joining).status).toBe("connected");
  });

  it("names the server that it keeps being sent to", async () => {
    const rig = new Rig();
    const failure = rig.join({}, HOME).catch((error) => error);
    for (let tries = 0; tries < 6; tries++) {
      await redirect(rig);
      rig.line.hangUp(1006);
      await rig.wait(1000);
    }
    expect(await failure).toMatchObject({ code: "unreachable", message: expect.stringContaining(AWAY) });
    expect(vi.getTimerCount()).toBe(0);
  });

  it("learns from another that its room has gone", async () => {
    const rig = new Rig();
    const joining = rig.join({}, HOME);
    await redirect(rig);
    await rig.line.accept();
    const room = await joining;
    const errors: unknown[] = [];
    room.onStatus((status, error) => status === "closed" && errors.push(error));
    rig.line.hangUp(1006);
    await rig.wait(250);
    rig.line.hangUp(1006);
    expect(rig.lines.map((line) => line.url)).toEqual([HOME, AWAY, AWAY, HOME]);
    await rig.line.open();
    rig.line.hangUp(4015, "the server that ran your room has gone");
    expect(errors).toMatchObject([{ code: "expired", message: expect.stringContaining("has gone") }]);
  });
});
