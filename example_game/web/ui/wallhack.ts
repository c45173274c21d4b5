import type { Sight } from "../draw/sight.ts";
import type { Entity, Room } from "../gen/paint.js";
import { nameOf } from "../rules.ts";
import { element, make, write } from "./dom.ts";

/** While the wallhack is on, says what it gains: the opponents whom the server has sent though they are out of view. */
export function showWallhack(room: Room, sight: Sight, on: boolean): void {
  element("wallhack").hidden = !on;
  if (!on) return;
  const stateOf = (player: Entity) => {
    const body = [...room.entities.values()].find((e) => e.owner === player.id && e.has("painter"));
    if (body) return sight.shows(body) ? "in view" : "sent";
    return (player.get("record")?.respawnAt ?? 0) > room.serverTime ? "splatted" : "not sent";
  };
  const opponents = [...room.players.values()].filter(({ team }) => team && team !== room.me.team);
  const states = opponents.map(stateOf);
  const count = (wanted: string) => states.filter((state) => state === wanted).length;
  const unseen = count("sent") + count("not sent");
  const gain = `finds ${count("sent")} of ${unseen} behind walls`;
  write("wallhack-count", `The wallhack ${unseen ? gain : "has nobody to find"}`);

  const lines = opponents.map(({ id }, i) =>
    make("li", states[i] === "sent" ? "sent" : "", make("bdi", "", nameOf(room, id)), `: ${states[i]}`),
  );
  const list = element("wallhack-list");
  if (list.textContent !== lines.map((line) => line.textContent).join("")) list.replaceChildren(...lines);
}
