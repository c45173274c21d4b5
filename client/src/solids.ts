import { Level } from "./collision/level.ts";
import type { Collider } from "./collision/shape.ts";
import type { Copy } from "./copy.ts";
import type { Delta } from "./delta.ts";
import type { Slot } from "./protocol.ts";

/** Keeps a level in step with the entities that have a "$solid". */
export class Solids {
  readonly level = new Level();
  /** The id in the level of each entity that is solid. */
  readonly ids = new Map<Copy, number>();
  readonly #slot: number;

  constructor(slots: Slot[]) {
    this.#slot = slots.findIndex((slot) => slot.name === "$solid");
  }

  apply(delta: Delta): void {
    for (const copy of delta.added) this.#place(copy);
    for (const [copy, slots] of delta.touched) if (slots.has(this.#slot)) this.#place(copy);
    for (const copy of delta.removed) this.#place(copy);
  }

  /** Takes a full sync's entities, whatever the level held. */
  replace(copies: Iterable<Copy>): void {
    for (const copy of new Set([...copies, ...this.ids.keys()])) this.#place(copy);
  }

  #place(copy: Copy): void {
    const id = this.ids.get(copy);
    const collider = copy.groupCount ? (copy.values[this.#slot] as Collider | undefined) : undefined;
    if (id && collider) this.level.move(id, collider);
    else if (collider) this.ids.set(copy, this.level.add(collider));
    else if (id) {
      this.level.remove(id);
      this.ids.delete(copy);
    }
  }
}
