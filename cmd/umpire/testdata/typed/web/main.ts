// Compiled against the generated client, never run. tsc fails if a line that should be an error is not.
import { join as joinLobby } from "./gen/bare-lobby.js";
import { type Entity, join, type Quat, type Schema, UmpireError, type Vec3, Weapon, walk } from "./gen/hill.js";
import { firstDifference } from "./gen/sdk/testing.js";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
true satisfies Same<
  Schema["components"]["all"],
  {
    on: boolean;
    count: number;
    huge: bigint;
    text: string;
    data: Uint8Array;
    aim: Vec3;
    turn: Quat;
    who: number;
    grid: { hp: number }[][];
    'odd "one"': number;
  }
>;

const room = await join("/game", { create: true });
const me: Entity = room.me;
(await me.call("bank", { points: 3 })) satisfies string[];
(await me.call("jump")) satisfies undefined;
me.set("nick-name", "Ann");
me.get("$owner")?.player satisfies number | undefined;
room.onEvent("banked", ({ by }) => room.entities.get(by));
room.predict("walk", walk, (_, { airborne }) => ({ x: 1, z: 0, jump: !airborne, faceX: 0, faceZ: 0 }));
new Weapon(room, "gun");
firstDifference("", walk);
UmpireError.prototype.code satisfies string;

// @ts-expect-error: no such property
me.get("scroe");
// @ts-expect-error: it stays on the server
me.get("all")?.secret;
// @ts-expect-error: not writable
me.set("score", 1);
// @ts-expect-error: not a string
me.set("nick-name", 1);
// @ts-expect-error: no such RPC
me.send("bnak", { points: 3 });
// @ts-expect-error: the arguments are missing
me.send("bank");
// @ts-expect-error: not a number
me.send("bank", { points: "3" });
// @ts-expect-error: it takes no arguments
me.send("jump", { height: 3 });
// @ts-expect-error: no such event
room.onEvent("lost", () => {});
// @ts-expect-error: not the whole input
room.predict("walk", walk, () => ({ x: 1 }));
// @ts-expect-error: the type is bound
await join({ type: "bare-lobby" });
// @ts-expect-error: another type's property
(await joinLobby()).me.get("score");
