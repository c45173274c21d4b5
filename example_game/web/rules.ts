// Questions that several parts of the page ask of a room.
import type { Match, Room, Vec3 } from "./gen/paint.js";

export const matchOf = (room: Room) => room.self.get("match") as Match;

/** The name of a player, who may have left. */
export const nameOf = (room: Room, player: number) => room.players.get(player)?.get("name") ?? "Someone";

/** The height of what is under a point. */
export function groundUnder(room: Room, { x, y, z }: Vec3): number {
  return room.level.ray({ x, y: y + 0.3, z }, { x, y: -1, z })?.point.y ?? 0;
}
