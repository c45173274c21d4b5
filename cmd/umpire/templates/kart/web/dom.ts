import type { Entity } from "./gen/match.js";
import { make } from "./page";

/** A row of a list: a name between two short notes. */
export function row(className: string, before: string, name: string, after: string) {
  return make("li", className, before, make("bdi", "", name), make("b", "", after));
}

/** What to call a player. The server names a bot as it does a guest, so the page says what it is. */
export function nameOf(player: Entity): string {
  return player.player?.bot ? "Bot" : (player.get("name") ?? "");
}

/** What the page shows of the room that it is in. */
export interface Screen {
  /** Draws a frame of dt seconds. */
  draw(dt: number): void;
  close(): void;
}
