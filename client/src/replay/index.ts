// Watching a finished match, as "umpire-client/replay". It is built as a plugin is, and only a page's own code calls it.
import { UmpireError } from "../index.ts";
import type { JoinOptions } from "../options.ts";
import type { Room } from "../room.ts";
import type { Schema } from "../schema.ts";
import { addBar } from "./bar.ts";
import { Deck } from "./deck.ts";
import { Feed } from "./feed.ts";
import type { ControlsOptions, Replay } from "./types.ts";

export type { ControlsOptions, Replay, ReplayPlayer } from "./types.ts";

/** The SDK's own `join`, passed with no type argument, is inferred to give a room that allows no name at all. */
type Joined<R> = R extends Room<infer S> ? (Schema extends S ? Room : R) : R;

/**
 * Opens the replay whose id the game's `Room.OpenReplay` returned, playing from its start as a spectator. The room is
 * drawn as one that was joined is, and takes no calls or writes. Of the options, those that choose a room do not apply.
 */
export async function watch<R>(
  join: (options: JoinOptions) => Promise<R>,
  id: string,
  options: JoinOptions = {},
): Promise<Joined<R> & { readonly replay: Replay }> {
  if (!id) throw new UmpireError("not-found", "the replay's id is empty, as it is when the server records nothing");
  const feed = new Feed(id, options);
  const room = await join({ ...options, resume: false, socket: feed.open, now: feed.now });
  return Object.assign(room as object, { replay: new Deck(room as Room, feed) }) as never;
}

/** Shows a bar with which to pause, seek, and choose the speed and the point of view. It returns a function that removes it. */
export function showControls(replay: Replay, options: ControlsOptions = {}): () => void {
  return addBar(replay, options);
}
