import type { Room, Vec3 } from "../gen/paint.js";
import { colours, faded, LIFT, label, type Pen } from "./pen.ts";
import type { Sight } from "./sight.ts";

/** Seconds. The page is not told what becomes of a hidden painter, so a mark must fade. */
const LASTS = 3;

/** Marks where each opponent went out of view. */
export class LastSeen {
  readonly #room: Room;
  readonly #sight: Sight;
  /** By player. The age is 0 while they are in view. */
  readonly #marks = new Map<number, { at: Vec3; team: number; age: number }>();

  constructor(room: Room, sight: Sight) {
    this.#room = room;
    this.#sight = sight;
    room.onRemove((entity, reason) => {
      if (entity.has("painter") && reason !== "hidden") this.#marks.delete(entity.owner);
    });
    room.onEvent("splat", ({ victim }) => this.#marks.delete(victim));
    room.onChange("match", (_, now, before) => now?.round !== before?.round && this.#marks.clear());
  }

  update(dt: number): void {
    for (const [player, mark] of this.#marks) {
      mark.age += dt;
      if (mark.age > LASTS) this.#marks.delete(player);
    }
    for (const body of this.#room.entities.values()) {
      if (!body.has("painter") || body.team === this.#room.me.team || !this.#sight.shows(body)) continue;
      this.#marks.set(body.owner, { at: { ...body.position }, team: body.team, age: 0 });
    }
  }

  draw(pen: Pen): void {
    for (const { at, team, age } of this.#marks.values()) {
      const feet = at.z - at.y * LIFT;
      faded(pen, Math.min(6 * age, LASTS - age), () => {
        pen.beginPath();
        pen.roundRect(at.x - 0.5, feet - 1.2, 1, 1.36, 0.48);
        pen.fillStyle = "rgb(23 19 47 / 0.55)";
        pen.fill();
        pen.setLineDash([0.14, 0.18]);
        pen.strokeStyle = colours[team].light;
        pen.lineWidth = 0.08;
        pen.stroke();
        pen.setLineDash([]);
        label(pen, "?", at.x, feet - 0.25, 0.8, colours[team].light);
      });
    }
  }
}
