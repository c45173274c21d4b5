import type { Entity, Room, Schema } from "./gen/horde.js";

/** As in hero.go. */
export function isFighting(entity: Entity): boolean {
  const hero = entity.get("hero");
  return !!hero?.health && !hero.away;
}

/** Whether the player's buttons would do anything. Without a link, the page cannot learn that its hero is away. */
export const canAct = (room: Room, me: Entity) => room.status === "connected" && isFighting(me);

/** The entities in view that have a component, each with state of the page's own. It keeps itself up to date. */
export function track<T>(room: Room, name: keyof Schema["components"], create: (entity: Entity) => T): Map<Entity, T> {
  const tracked = new Map<Entity, T>();
  room.onAdd((entity) => entity.has(name) && tracked.set(entity, create(entity)));
  room.onRemove((entity) => tracked.delete(entity));
  return tracked;
}

export function myHero(room: Room): Entity {
  for (const entity of room.entities.values()) if (entity.predicted) return entity;
  throw new Error("the server gave this player no hero");
}
