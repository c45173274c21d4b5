import type { Entity, Room } from "./gen/village.js";

/** The player's stay in one room. */
export interface Visit {
  room: Room;
  /** Their hero. */
  me: Entity;
  /** Fires when they have gone on to another room. */
  signal: AbortSignal;
}

export const isHero = (entity: Entity) => entity.has("health") && entity.owner !== 0;
export const isMonster = (entity: Entity) => entity.has("health") && entity.owner === 0;

export const nameOf = (room: Room, hero?: Entity) => room.entities.get(hero?.owner ?? 0)?.get("name") ?? "";

export const distance = ({ position: a }: Entity, { position: b }: Entity) => Math.hypot(b.x - a.x, b.y - a.y);

/** The nearest other entity of some kind that is within reach of the player's hero. */
export function nearest({ room, me }: Visit, reach: number, wanted: (entity: Entity) => boolean): Entity | undefined {
  const near = [...room.entities.values()].filter((e) => e !== me && wanted(e) && distance(me, e) < reach);
  return near.sort((a, b) => distance(me, a) - distance(me, b))[0];
}
