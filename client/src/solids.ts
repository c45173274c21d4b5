import { Level } from "./collision/level.ts";
import type { Collider } from "./collision/shape.ts";
import type { Entity } from "./entity.ts";
import type { Slot } from "./protocol.ts";
import type { Delta } from "./replica.ts";

/** Keeps a level in step with the entities that have a "$solid". */
export class Solids {
  readonly level = new Level();
  readonly #slot: number;
  readonly #ids = new Map<Entity, number>();

  constructor(slots: Slot[]) {
    this.#slot = slots.findIndex((slot) => slot.name === "$solid");
  }

  apply(delta: Delta): void {
    for (const entity of delta.added) this.#place(entity, entity.values[this.#slot]);
    for (const [entity, slots] of delta.before)
      if (slots.has(this.#slot)) this.#place(entity, entity.values[this.#slot]);
    for (const entity of delta.removed) this.#place(entity, undefined);
  }

  #place(entity: Entity, collider: unknown): void {
    const id = this.#ids.get(entity);
    if (id && collider) this.level.move(id, collider as Collider);
    else if (collider) this.#ids.set(entity, this.level.add(collider as Collider));
    else if (id) {
      this.level.remove(id);
      this.#ids.delete(entity);
    }
  }
}
