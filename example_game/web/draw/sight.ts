import { type Entity, Layers, Phase, type Room, type Vec3 } from "../gen/paint.js";
import type { Player } from "../player.ts";
import { matchOf } from "../rules.ts";
import { footprint } from "./arena.ts";
import type { Area, Pen } from "./pen.ts";

const SHADE = "rgb(44 28 110 / 0.5)";
/** In metres: the height of lines of sight, half a painter's width, and further than the arena reaches. */
const [HEIGHT, RADIUS, FAR] = [1.5, 0.5, 100];

/**
 * What the player can see, and the shadows that walls cast over the rest.
 * The server sends an opponent a little before they come into view, so that they are never late. This covers them until then.
 */
export class Sight {
  /** Their own feet, or a teammate's while they are splatted. */
  eye: Vec3 | undefined;
  readonly #room: Room;
  readonly #player: Player;
  #all = false;
  #shadows = new Path2D();

  constructor(room: Room, player: Player) {
    this.#room = room;
    this.#player = player;
  }

  update(): void {
    const { me, entities } = this.#room;
    const viewer = this.#player.body ?? entities.get(me.get("watching") ?? 0);
    this.eye = viewer && { ...viewer.position };
    this.#all = matchOf(this.#room).phase === Phase.Results || !!me.player?.spectator;
    this.#shadows = new Path2D();
    if (!this.eye) this.#shadows.rect(-FAR, -FAR, 2 * FAR, 2 * FAR);
    else
      for (const wall of entities.values()) if (wall.get("kind") === "wall") this.#cast(footprint(wall).area, this.eye);
  }

  /** Adds the shadow of each side that faces away. They all wind the same way, so they fill as one. */
  #cast([left, top, width, depth]: Area, eye: Vec3): void {
    const [right, bottom] = [left + width, top + depth];
    const xs = [left, right, right, left, left].map((x) => x - eye.x);
    const zs = [top, top, bottom, bottom, top].map((z) => z - eye.z);
    const add = (x: number, z: number, scale = 1) => this.#shadows.lineTo(eye.x + x * scale, eye.z + z * scale);
    const addFar = (x: number, z: number) => add(x, z, FAR / Math.hypot(x, z));
    for (let i = 0; i < 4; i++) {
      const [ax, az, bx, bz] = [xs[i], zs[i], xs[i + 1], zs[i + 1]];
      if (ax * bz - az * bx <= 0) continue;
      this.#shadows.moveTo(eye.x + ax, eye.z + az);
      add(bx, bz);
      addFar(bx, bz);
      addFar(ax + bx, az + bz);
      addFar(ax, az);
      this.#shadows.closePath();
    }
  }

  /** Whether no wall is between the eye and a place. */
  reaches({ x, z }: Vec3): boolean {
    if (this.#all || !this.eye) return this.#all;
    return !this.#room.level.ray({ ...this.eye, y: HEIGHT }, { x, y: HEIGHT, z }, Layers.sight);
  }

  /** Whether a painter is a teammate, or has their middle or either side in view. */
  shows({ position, team }: Entity): boolean {
    if (team === this.#room.me.team || this.reaches(position)) return true;
    const { x, y, z } = position;
    const angle = Math.atan2(z - (this.eye?.z ?? 0), x - (this.eye?.x ?? 0));
    return [-RADIUS, RADIUS].some((aside) =>
      this.reaches({ x: x - aside * Math.sin(angle), y, z: z + aside * Math.cos(angle) }),
    );
  }

  /** Darkens what is out of view on a surface that is drawn `lift` up the screen. */
  shade(pen: Pen, area: Area, lift: number): void {
    if (this.#all) return;
    pen.save();
    pen.translate(0, -lift);
    pen.beginPath();
    pen.rect(...area);
    pen.clip();
    pen.fillStyle = SHADE;
    pen.fill(this.#shadows);
    pen.restore();
  }
}
