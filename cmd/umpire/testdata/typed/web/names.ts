// Compiled against the generated client, never run.
import type * as game from "./gen/named.js";
import { join, Level, Limit, Phase, RULES, Suit, WAIT } from "./gen/named.js";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
true satisfies Same<game.Phase, "warm-up" | "round">;
true satisfies Same<game.Hand, (-1 | 0)[]>;
true satisfies Same<game.Huge, 18446744073709551615n>;
true satisfies Same<game.Class, { phase: Phase }>;
true satisfies Same<game.PairItemListItem, { first: game.ShopItem; second: game.BagItem[] }>;
true satisfies Same<[game.ShopItem, game.BagItem], [{ price: number }, { count: number }]>;
true satisfies Same<game.PairRecordPromise, { first: game.GameRecord; second: game.GamePromise }>;
true satisfies Same<game.Schema["rpcs"]["enter"], { args: game.GameLevel; reply: game.GameRoom }>;
true satisfies Same<game.Schema["events"]["limited"], game.GameLimit>;
true satisfies Same<[game.GameTwin, game.GameTwin2], [{ left: boolean }, { right: boolean }]>;
true satisfies Same<game.PairTwinBool["first"], game.GameTwin>;
true satisfies Same<game.Schema["props"]["shelves"], ReadonlyMap<Phase, ReadonlyMap<bigint, game.ShopItem>>>;

const room: game.Room = await join();
room.me.set("phase", Phase.WarmUp);
room.me.get("class") satisfies Record<string, unknown> | undefined;
room.me.set("shelves", new Map([[Phase.Round, new Map([[1n, { price: 2 }]])]]));
room.onItem("shelves", (_, phase, shelf) => [phase satisfies Phase, shelf?.get(1n)?.price satisfies number | undefined]);
new Level().ray;
Limit satisfies number;
WAIT satisfies bigint;
RULES satisfies game.Rules;
RULES.deal.includes(Suit.None);

// @ts-expect-error: not one of its values
room.me.set("phase", "over");
// @ts-expect-error: no such member
Phase.Over;
// @ts-expect-error: it is constant
Phase.Round = "round";
// @ts-expect-error: it stays on the server
RULES.answer;
// @ts-expect-error: two packages have one, so neither has the plain name
export type Either = game.Item;
