import type { Entity } from "./entity.ts";
import { invalid, type UmpireError } from "./errors.ts";
import type { Vec3 } from "./math.ts";
import type { Room } from "./room.ts";
import type { AnySchema, Name, Schema } from "./schema.ts";

/** A shot to draw. It is the same object from its first frame to its last. */
export interface Shot {
  /** Where it started. */
  origin: Vec3;
  /** Where a projectile is, or where a hitscan shot ends. */
  position: Vec3;
  hitscan: boolean;
  /** The id of the player who fired it. */
  owner: number;
  team: number;
  /** The server's projectile, once that has arrived. Draw the shot and not this. */
  entity?: Entity;
  /** Set it to stop drawing the shot, as when it meets a target as drawn. The server still decides. */
  ended?: boolean;
  /** Why the server refused it. */
  error?: UmpireError;
}

/**
 * The client's half of a game.Trigger: it fires, and lists everyone's shots. The player's own show at
 * once and fly among the targets as drawn, which is where the server tests them. Make one for each room and trigger.
 */
export class Weapon<S extends Schema = AnySchema> {
  /** The plugin's, so that only a page which shoots loads it. */
  readonly #inner: Weapon<S>;

  constructor(room: Room<S>, name: Name<S["rpcs"]>) {
    this.#inner = (room.session.arm?.(room as never, name) ?? invalid(`this room has no trigger "${name}"`)) as this;
  }

  /** The shots to draw in this frame. Read it after `room.update`. */
  get shots(): Shot[] {
    return this.#inner.shots;
  }

  /**
   * Shoots from an entity that the player owns, toward a direction of any length. It sends nothing and returns
   * undefined while the weapon is cooling down, empty or switched off, so it may be called on every step or frame.
   */
  fire(shooter: Entity<S>, toward: Vec3): Shot | undefined {
    return this.#inner.fire(shooter, toward);
  }
}
