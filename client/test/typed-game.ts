// Compiled by types.test.ts, never run.
import { type JoinOptions, join, type WalkInput, type WalkState, walk } from "umpire-client";
import { follow } from "umpire-client/follow";
import { explain, withStatus } from "umpire-client/status";
import { firstDifference } from "umpire-client/testing";

interface Hill {
  props: { score: number; name: string; bag: ReadonlyMap<string, number>; log: string[] };
  writable: "name";
  components: { charge: { level: number; cells: Uint8Array } };
  rpcs: { bank: { args: { points: number }; reply: number }; jump: { args: Record<never, never> } };
  events: { banked: { player: number } };
  inputs: { walk: { input: Required<WalkInput>; state: Required<WalkState> } };
}

const room = await join<Hill>({ type: "hill" });
(await room.me.call("bank", { points: 3 })) satisfies number;
room.me.get("charge")?.level satisfies number | undefined;
room.me.send("jump");
room.me.set("name", "Ann");
room.onChange("score", (entity, score) => [entity.get("name")?.length, score?.toFixed()]);
room.onChange("$player", (_, player) => player?.connected);
room.onItem("bag", (entity, key, count, previous) => [entity.id, key.length, count?.toFixed(), previous?.toFixed()]);
room.onItem("log", (_, index, line) => [index.toFixed(), line?.length]);
room.onItem(
  "charge",
  (charge) => charge.cells,
  (_, index, cell) => index + (cell ?? 0),
);
room.onEvent("banked", ({ player }) => room.players.get(player));
room.predict("walk", walk, (_, { airborne }) => ({ x: 1, z: 0, jump: !airborne, faceX: 0, faceZ: 0 }));
room.predict("walk", walk, () => ({ x: 1, z: 0, jump: false, faceX: 0, faceZ: 0, crouch: true, pitch: 1 }));

// @ts-expect-error: no such property
room.me.get("scroe");
// @ts-expect-error: it has no items
room.onItem("name", () => {});
// @ts-expect-error: an item may be gone
room.onItem("bag", (_entity, _key, count) => count.toFixed());
// @ts-expect-error: not writable
room.me.set("score", 1);
// @ts-expect-error: not a string
room.me.set("name", 1);
// @ts-expect-error: no such RPC
room.me.send("bnak", { points: 3 });
// @ts-expect-error: the arguments are missing
room.me.send("bank");
// @ts-expect-error: not a number
room.me.call("bank", { points: "3" });
// @ts-expect-error: not the whole input
room.predict("walk", walk, () => ({ x: 1 }));
// @ts-expect-error: no such event
room.onEvent("lost", () => {});

const untyped = await join("/game");
untyped.me.set("anything", untyped.self.get("at all").really);
untyped.me.send("jump");
untyped.predict("walk", walk, () => ({ x: 1, z: 0, jump: false, faceX: 0, faceZ: 0 }));
(await untyped.me.call("bank", { points: 3 })).toFixed();

await join({ socket: (url, protocol) => new WebSocket(url, protocol) });
firstDifference("", walk)?.step satisfies number | undefined;
(await withStatus(join)).me.set("anything", 1);
const shown = await withStatus(
  (options) => join<Hill>(options),
  {},
  { words: { joining: "…", errors: { poor: "…" } } },
);
shown.me.call("bank", { points: 3 }).catch(explain);
// @ts-expect-error: the room keeps its schema
shown.me.get("scroe");

const play = follow({ lobby: join, hill: (options: JoinOptions) => join<Hill>(options) }, (next) => {
  if (next.type === "lobby") next.me.set("anything", 1);
  else next.me.get("score") satisfies number | undefined;
  // @ts-expect-error: each room has its type's schema
  if (next.type === "hill") next.me.get("scroe");
  // @ts-expect-error: no such type
  next.type === "match";
});
(await withStatus(play, { invite: "CODE" })).type satisfies "lobby" | "hill";
