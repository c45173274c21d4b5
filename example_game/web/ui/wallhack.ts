import type { Room } from "../gen/paint.js";
import { nameOf } from "../rules.ts";
import { element, make, write } from "./dom.ts";

/** While the wallhack is on, says which opponents the server has sent and which it has kept back. */
export function showWallhack(room: Room, on: boolean): void {
  element("wallhack").hidden = !on;
  if (!on) return;
  const sent = new Set([...room.entities.values()].filter((e) => e.has("painter")).map((body) => body.owner));
  const opponents = [...room.players.values()].filter(({ team }) => team && team !== room.me.team);
  const count = opponents.filter(({ id }) => sent.has(id)).length;
  write("wallhack-count", `Wallhack: the server sent ${count} of ${opponents.length} opponents`);

  const lines = opponents.map(({ id }) => {
    const splatted = (room.players.get(id)?.get("record")?.respawnAt ?? 0) > room.serverTime;
    const state = sent.has(id) ? "sent" : splatted ? "splatted" : "not sent";
    return make("li", sent.has(id) ? "sent" : "", make("bdi", "", nameOf(room, id)), `: ${state}`);
  });
  const list = element("wallhack-list");
  if (list.textContent !== lines.map((line) => line.textContent).join("")) list.replaceChildren(...lines);
}
