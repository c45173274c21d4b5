import type { Entity } from "./gen/match.js";

export function element<T extends HTMLElement>(id: string): T {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found as T;
}

/** Strings become text and never markup, so a player's name is safe here. */
export function make(tag: string, className: string, ...children: (string | Node)[]) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Leaves text that is already right alone, so that a screen reader says it once. */
export function write(id: string, text: string | number) {
  const target = element(id);
  if (target.textContent !== String(text)) target.textContent = String(text);
}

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
