import type { Entity, Room, Schema } from "../index.ts";

type Aiming = { pitch?: number } | undefined;

/**
 * How far above level to draw an entity aiming now, in radians. It moves smoothly between syncs, as the entity's
 * position does, and is predicted for the player's own. It is 0 for an entity that has no pitch.
 */
export function pitchOf<S extends Schema>(room: Room<S>, entity: Entity<S>): number {
  const own = (entity.predicted as Aiming)?.pitch;
  if (own !== undefined) return own;
  const { contract, playhead, scene } = room.session;
  const slot = contract.slots.index("stance");
  const from = (entity.copy.shown(slot) as Aiming)?.pitch;
  // A change waits until its sync is drawn, so the one for the next sync is where the pitch is going.
  const coming = scene.agenda.waiting.find((news) => news.copy === entity.copy && news.slot === slot);
  const to = coming && playhead.syncAt(coming.time) === playhead.from + 1 ? (coming.next as Aiming)?.pitch : undefined;
  return from === undefined || to === undefined ? (from ?? 0) : from + (to - from) * playhead.blend;
}
