// Where a join and a listing look for the server.
import { readFileSync } from "node:fs";
import { describe, expect, it, vi } from "vitest";
import type * as sdk from "../src/index.ts";
import { join } from "../src/index.ts";
import { Rig } from "./rig.ts";

const ORIGIN = "https://play.test";

/** Loads the built SDK as a page at one path would from another. */
async function load(page: string, module: string): Promise<typeof sdk> {
  vi.stubGlobal("location", new URL(page, ORIGIN));
  const built = readFileSync(new URL("../dist/umpire.js", import.meta.url), "utf8");
  const placed = built.replaceAll("import.meta.url", JSON.stringify(ORIGIN + module));
  return import(/* @vite-ignore */ `data:text/javascript;base64,${Buffer.from(placed).toString("base64")}`);
}

/** Answers each request with the status of the first of these folders that it is in. 0 is a network error. */
function serve(statuses: Record<string, number>): string[] {
  const asked: string[] = [];
  vi.stubGlobal("fetch", async ({ pathname }: URL) => {
    asked.push(pathname);
    const [, status] = Object.entries(statuses).find(([folder]) => pathname.startsWith(folder)) ?? ["", 404];
    if (!status) throw new TypeError("Failed to fetch");
    return { status, ok: status === 200, text: async () => "", json: async () => [] };
  });
  return asked;
}

/** Fails every socket until the join gives up, and returns their paths. */
async function dialled(rig: Rig, joining: Promise<unknown>): Promise<string[]> {
  const failure = joining.catch((error) => error.code);
  for (const line of rig.lines) {
    line.hangUp(1006);
    await rig.wait(1);
  }
  expect(await failure).toBe("unreachable");
  return rig.lines.map(({ url }) => new URL(url).pathname);
}

describe("with no address", () => {
  it.each([
    ["/", "/gen/sdk/umpire.js", "/umpire"],
    ["/rooms/abc", "/assets/main.js", "/umpire"],
    ["/rooms/abc", "/umpire/umpire.js", "/umpire"],
    ["/games/7/", "/games/7/gen/sdk/umpire.js", "/games/7/umpire"],
    ["/games/7/rooms/abc", "/games/7/assets/main.js", "/games/7/umpire"],
  ])("a page at %s with the SDK at %s joins %s, and asks nothing first", async (page, module, mount) => {
    const [{ join }, rig, asked] = [await load(page, module), new Rig(), serve({})];
    const joining = join({ socket: rig.socket });
    await rig.line.accept();
    expect([(await joining).url, asked]).toEqual([`wss://play.test${mount}`, []]);
  });

  it.each([200, 403, 502, 503, 0])("stays at a mount that answers %d, with another game above", async (status) => {
    const [{ join, listRooms }, rig] = [await load("/games/7/", "/games/7/main.js"), new Rig()];
    const asked = serve({ "/games/7/": status, "/": 200 });
    expect(await dialled(rig, join({ socket: rig.socket, token: "secret" }))).toEqual(["/games/7/umpire"]);
    await listRooms().catch(() => {});
    expect(asked.filter((path) => !path.startsWith("/games/7/"))).toEqual([]);
  });

  it.each([
    ["/games/umpire", ["/games/7/umpire", "/games/umpire"]],
    ["/umpire", ["/games/7/umpire", "/games/umpire", "/umpire"]],
  ])("moves up to %s past folders that answer 404", async (mount, paths) => {
    const [{ join, listRooms }, rig] = [await load("/games/7/", "/games/7/main.js"), new Rig()];
    const asked = serve({ [mount]: 200 });
    expect(await dialled(rig, join({ socket: rig.socket }))).toEqual(paths);
    expect([await listRooms(), asked.pop()]).toEqual([[], `${mount}/rooms`]);
  });
});

describe("an address", () => {
  it.each([
    ["", ["/umpire", "/"]],
    ["/g/", ["/g/umpire", "/g/"]],
    ["/g/index.html?a=b", ["/g/umpire", "/g/index.html"]],
    ["/g", ["/g"]],
    ["/g/umpire/", ["/g/umpire/"]],
  ])("with the path %j means %j", async (path, paths) => {
    const rig = new Rig();
    expect(await dialled(rig, rig.join({}, ORIGIN + path))).toEqual(paths);
  });

  it.each([
    ["/?invite=CODE", {}, "CODE"],
    ["/?invite=", {}, ""],
    ["/?invite=CODE", { invite: "OTHER" }, "OTHER"],
  ])("%s with %j sends the invite %j", async (path, options, invite) => {
    const rig = new Rig();
    void rig.join(options, ORIGIN + path);
    await rig.line.open();
    expect([rig.line.url, rig.line.hello?.invite]).toEqual(["wss://play.test/umpire", invite]);
  });

  it("that fails under Node names its likeliest meaning, and gives no advice for pages", async () => {
    const rig = new Rig();
    const joining = rig.join({}, ORIGIN);
    await dialled(rig, joining);
    await expect(joining).rejects.toThrow(/^cannot join wss:..play.test.umpire: .*check that the server is running$/);
  });

  it("with no WebSocket names the option that gives one", async () => {
    vi.stubGlobal("WebSocket", undefined);
    await expect(join(ORIGIN)).rejects.toThrow("without the socket option");
  });
});
