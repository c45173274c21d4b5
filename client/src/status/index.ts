// What a player is told, as "umpire-client/status". It is a bundle of its own, and holds none of the SDK's classes.
import type { JoinOptions } from "../options.ts";
import type { Room } from "../room.ts";
import type { Schema } from "../schema.ts";
import { Overlay, type StatusOptions, type Watched } from "./overlay.ts";

export type { StatusOptions } from "./overlay.ts";
export { english, explain, type Words } from "./words.ts";

/** The SDK's own `join`, passed with no type argument, is inferred to give a room that allows no name at all. */
type Joined<R> = R extends Room<infer S> ? (Schema extends S ? Room : R) : R;

/** One for each of the page's rooms, oldest first. */
let overlays: Overlay[] = [];

/** Lets one overlay speak: the newest that is joining, since the page waits for it, or else the newest. */
function arrange(): void {
  overlays = overlays.filter(({ phase }) => phase !== "removed");
  const front = overlays.filter(({ phase }) => phase === "joining" || phase === "failed").at(-1) ?? overlays.at(-1);
  for (const overlay of overlays) overlay.setFront(overlay === front);
}

/**
 * Calls `join` with the options, and from then on tells the player in plain words how the join and the link are
 * doing, and why the room ended. It also reloads the page after a deploy.
 *
 * A join that fails is shown and logged, and the player may try again, so the promise resolves once they are in.
 * It rejects only for `options.signal`, which also takes the overlay away, and for a bug in the page.
 */
export function withStatus<R extends Watched>(
  join: (options: JoinOptions) => Promise<R>,
  options: JoinOptions = {},
  status: StatusOptions = {},
): Promise<Joined<R>> {
  // The page has moved on from these.
  for (const old of overlays.filter(({ phase }) => phase === "failed" || phase === "ended")) old.remove();
  const overlay = new Overlay(options, status, arrange);
  overlays.push(overlay);
  if (options.signal?.aborted) overlay.remove();
  options.signal?.addEventListener("abort", () => overlay.remove());
  return overlay.join(join) as Promise<Joined<R>>;
}
