// The key of a guest who stays.
import { describe, expect, it, vi } from "vitest";
import { join } from "../src/index.ts";
import * as wire from "../src/protocol.ts";
import { Rig, records, URL, welcome } from "./rig.ts";

const NAME = "umpire-guest ws://localhost/umpire";

function storageOf(items: Map<string, string>) {
  return {
    getItem: (name: string) => items.get(name) ?? null,
    setItem: (name: string, key: string) => items.set(name, key),
  };
}

function browser(items = new Map<string, string>()) {
  vi.stubGlobal("window", { localStorage: storageOf(items) });
  return items;
}

/** Joins, is given a key or none, and returns the key that the hello had. */
async function visit(given?: string, url = URL, options = {}) {
  const rig = new Rig();
  const joining = join(url, { socket: rig.socket, ...options });
  await rig.line.accept(undefined, given ? { guest: given } : {});
  await joining;
  return rig.line.hello?.guest;
}

describe("a guest's key", () => {
  it("is kept for its own server, until that gives another", async () => {
    const items = browser();
    expect(await visit()).toBeUndefined();
    expect(items.size).toBe(0);
    await visit("KEY");
    expect(await visit()).toBe("KEY");
    expect(await visit(undefined, `${URL}/?invite=CODE`)).toBe("KEY");
    for (const other of ["ws://other.test/umpire", "ws://localhost/chess/umpire"]) {
      expect(await visit(undefined, other)).toBeUndefined();
    }
    await visit("NEXT");
    expect([...items]).toEqual([[NAME, "NEXT"]]);
  });

  it("is the first of those that two new tabs are given", async () => {
    const items = browser();
    const late = new Rig();
    const joining = join(URL, { socket: late.socket });
    await late.line.open();
    await visit("FIRST");
    late.line.json(wire.WELCOME, { ...welcome, guest: "SECOND" });
    late.line.full(600, records().base());
    await joining;
    expect(items.get(NAME)).toBe("FIRST");
  });

  it("follows a redirect, and never goes with a resume", async () => {
    browser(new Map([[NAME, "KEY"]]));
    const rig = new Rig();
    const joining = join(URL, { socket: rig.socket });
    await rig.line.open();
    rig.line.json(wire.REDIRECT, { url: "ws://two.test/umpire", ticket: "T" });
    await rig.line.accept();
    await joining;
    expect(rig.line.hello).toMatchObject({ ticket: "T", guest: "KEY" });
    rig.line.hangUp(1006);
    await rig.wait(250);
    await rig.line.open();
    expect(rig.line.hello?.resume).toBe("first");
    expect(rig.line.hello).not.toHaveProperty("guest");
  });

  it("is done without where storage is blocked, or kept where the game says", async () => {
    vi.stubGlobal("window", {
      get localStorage() {
        throw new DOMException("denied", "SecurityError");
      },
    });
    await visit("KEY");
    expect(await visit()).toBeUndefined();
    const guestStorage = storageOf(new Map());
    await visit("KEY", URL, { guestStorage });
    expect(await visit(undefined, URL, { guestStorage })).toBe("KEY");
  });
});

it("says whether a seat must or must not be taken back", async () => {
  for (const [options, hello] of [
    [{ rejoin: true }, { rejoin: true }],
    [{ resume: false }, { fresh: true }],
  ]) {
    const rig = new Rig();
    await rig.joined(undefined, options);
    expect(rig.line.hello).toMatchObject(hello);
  }
});
