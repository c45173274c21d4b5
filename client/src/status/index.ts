// What a player is told, as "umpire-client/status". It is a bundle of its own, and holds none of the SDK's classes.
import type { JoinOptions } from "../options.ts";
import type { Room } from "../room.ts";
import type { Schema } from "../schema.ts";
import { Overlay, type StatusOptions, type Watched } from "./overlay.ts";

export type { StatusOptions } from "./overlay.ts";
export { english, explain, type Words } from "./words.ts";

/** The SDK's own `join`, passed with no type argument, is inferred to give a room that allows no name at all. */
type Joined<R> = R extends Room<infer S> ? (Schema extends S ? Room : R) : R;

/** A page has one overlay, for the room that it joined last. */
let present: Overlay | undefined;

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
  const overlay = new Overlay(status);
  present?.remove();
  present = overlay;
  if (options.signal?.aborted) overlay.remove();
  options.signal?.addEventListener("abort", () => overlay.remove());
  return overlay.join(join, options) as Promise<Joined<R>>;
}
