import { type Entity, FULL_HEALTH, FULL_INK, type Room, RUN_SPEED } from "../gen/paint.js";
import { groundUnder, nameOf } from "../rules.ts";
import { SHADOW } from "./arena.ts";
import { colours, LIFT, label, OUTLINE, oval, type Pen, ring, slab } from "./pen.ts";

const LINE = 0.08;

/** Draws one painter, and remembers enough of its movement to animate it. */
export class Figure {
  /** Seconds of white flash left, after a hit. */
  flash = 0;
  /** How much of it is drawn, from 0 behind a wall to 1 in plain view. */
  shown = 0;
  readonly #room: Room;
  readonly #body: Entity;
  #last: { x: number; y: number; z: number };
  #age = 0;
  #stride = 0;
  #lean = 0;
  #stretch = 0;

  constructor(room: Room, body: Entity) {
    this.#room = room;
    this.#body = body;
    this.#last = { ...body.position };
    // A new life grows out of its base. Any other painter was there all along, and has only come into view.
    if (!body.get("painter")?.shielded) this.#age = 1;
  }

  animate(dt: number, inView: boolean): void {
    const { x, y, z } = this.#body.position;
    const ease = 1 - Math.exp(-14 * dt);
    const limit = (speed: number) => Math.max(-10, Math.min(10, speed));
    this.#stride += Math.hypot(x - this.#last.x, z - this.#last.z) * 2.4;
    this.#lean += (limit((x - this.#last.x) / dt) * 0.022 - this.#lean) * ease;
    this.#stretch += (limit((y - this.#last.y) / dt) * 0.022 - this.#stretch) * ease;
    this.#last = { x, y, z };
    this.#age += dt;
    this.flash -= dt;
    this.shown = inView ? 1 : Math.max(0, this.shown - 8 * dt);
  }

  draw(pen: Pen, time: number): void {
    const body = this.#body;
    const { x, y, z } = body.position;
    const state = body.get("painter");
    const ground = z - groundUnder(this.#room, body.position) * LIFT;
    oval(pen, x, ground + 0.05, 0.62, 0.4, SHADOW);
    if (body.owner === this.#room.me.id) ring(pen, x, ground, 0.82, "#fff", 0.09);

    const yaw = 2 * Math.atan2(body.rotation.y, body.rotation.w);
    const facing = { x: Math.sin(yaw), z: Math.cos(yaw) };
    const grown = Math.min(1, 0.2 + this.#age * 5);
    pen.save();
    pen.translate(x, z - y * LIFT);
    if (state?.charged) oval(pen, 0, -0.5, 1.05, 1.15, `hsl(${time * 400} 100% 70% / 0.55)`);
    if (state?.stalled) pen.globalAlpha *= 0.5;
    for (const side of [-1, 1]) oval(pen, side * 0.23, 0.14 + side * 0.11 * Math.sin(this.#stride), 0.2, 0.15, OUTLINE);
    pen.rotate(this.#lean);
    pen.scale(grown * (1 - this.#stretch), grown * (1 + this.#stretch + 0.035 * Math.sin(this.#stride * 2 + time * 3)));
    if (facing.z < -0.2) this.#drawGun(pen, facing);
    this.#drawBody(pen, facing, state?.health ?? FULL_HEALTH);
    if (facing.z >= -0.2) this.#drawGun(pen, facing);
    if (state?.shielded) {
      oval(pen, 0, -0.5, 0.96, 0.96, "rgb(255 255 255 / 0.14)");
      ring(pen, 0, -0.5, 0.96, "rgb(255 255 255 / 0.85)", 0.05);
    }
    pen.restore();
  }

  #drawBody(pen: Pen, facing: { x: number; z: number }, health: number): void {
    const { team } = this.#body;
    const { main, dark, light } = colours[team];
    // A pale suit stands out on either team's paint.
    slab(pen, [-0.5, -1.2, 1, 1.36], 0.48, "#fff", LINE);
    pen.save();
    pen.clip();
    if (this.flash <= 0) {
      oval(pen, 0.1, 0.22, 0.7, 0.42, dark);
      oval(pen, 0, -1.12, 0.62, 0.36, main);
      oval(pen, -0.18, -1.03, 0.13, 0.06, light);
      for (let i = health; i < FULL_HEALTH; i++) {
        oval(pen, 0.36 * Math.cos(i * 2.4), -0.4 + 0.3 * Math.sin(i * 2.4), 0.24, 0.2, colours[3 - team].main);
      }
    }
    const [eyeX, eyeY] = [facing.x * 0.17, -0.62 + facing.z * 0.1];
    slab(pen, [eyeX - 0.35, eyeY - 0.17, 0.7, 0.36], 0.18, OUTLINE);
    for (const side of [-1, 1]) oval(pen, eyeX + side * 0.14 + facing.x * 0.04, eyeY, 0.06, 0.1, light);
    pen.restore();
    slab(pen, [-0.5, -1.2, 1, 1.36], 0.48, "transparent", LINE);
  }

  #drawGun(pen: Pen, facing: { x: number; z: number }): void {
    const { main, light } = colours[this.#body.team];
    pen.save();
    pen.translate(facing.x * 0.2, -0.26);
    pen.rotate(Math.atan2(facing.z, facing.x));
    slab(pen, [0.15, -0.12, 0.68, 0.24], 0.08, "#564ba0", LINE);
    slab(pen, [0.7, -0.17, 0.2, 0.34], 0.07, light, LINE);
    oval(pen, 0.3, 0, 0.2, 0.2, main, LINE);
    pen.restore();
  }

  /** Draws the name, and one's own ink, over everything else. */
  drawTag(pen: Pen): void {
    const body = this.#body;
    const { x, y, z } = body.position;
    const top = z - y * LIFT - 1.5;
    const { light, main } = colours[body.team];
    label(pen, nameOf(this.#room, body.owner), x, top, 0.42, body.owner === this.#room.me.id ? "#fff" : light);
    if (body.owner === this.#room.me.id && body.get("painter")?.speed !== RUN_SPEED) {
      label(pen, "sticky: jump!", x, top + 2.45, 0.3, "#ffd84d");
    }
    if (body.get("painter")?.stalled) label(pen, "no signal", x, top + 2.45, 0.3, "#fff");
    const ink = body.get("ink") ?? FULL_INK;
    if (ink >= FULL_INK) return;
    const height = (1.1 * ink) / FULL_INK;
    slab(pen, [x - 1.08, top + 0.3, 0.26, 1.22], 0.13, OUTLINE);
    slab(pen, [x - 1.02, top + 1.46 - height, 0.14, height], 0.07, ink < FULL_INK / 5 ? main : "#fff");
  }
}
