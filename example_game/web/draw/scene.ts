import { DEPTH, type Entity, type PaintHit, Phase, type Rewound, type Room, type Vec3, WIDTH } from "../gen/paint.js";
import type { Player } from "../player.ts";
import { matchOf } from "../rules.ts";
import { titleOf } from "../ui/verdicts.ts";
import { drawBarrel, drawBase, drawBlock, drawBlockShadow, drawFloor, footprint } from "./arena.ts";
import type { Camera } from "./camera.ts";
import { Effects } from "./effects.ts";
import { LastSeen } from "./last-seen.ts";
import { Figure } from "./painter.ts";
import { colours, faded, type Pen } from "./pen.ts";
import { drawShot, drawTarget } from "./shots.ts";
import { Sight } from "./sight.ts";
import { Turf } from "./turf.ts";
import { drawWallhack } from "./wallhack.ts";
import { drawGhost, drawHitboxes } from "./xray.ts";

/** Something upright, to be drawn from back to front. */
type Sprite = [depth: number, draw: () => void];

/** What stands on a platform's back edge is still in front of the platform. */
const depthOf = ({ y, z }: Vec3) => z + (y > 0.5 ? 0.45 : 0);

/** Draws the room. */
export class Scene {
  readonly #room: Room;
  readonly #player: Player;
  readonly #camera: Camera;
  readonly #turf: Turf;
  readonly sight: Sight;
  readonly #lastSeen: LastSeen;
  readonly #effects = new Effects();
  readonly #figures = new Map<Entity, Figure>();
  #focus: Vec3 | undefined;
  #rewound: (Rewound & { until: number }) | undefined;
  #time = 0;
  #aliveAt = 0;
  #refusedAt = 0;

  constructor(room: Room, player: Player, camera: Camera) {
    this.#room = room;
    this.#player = player;
    this.#camera = camera;
    this.#turf = new Turf(room);
    this.sight = new Sight(room, player);
    this.#lastSeen = new LastSeen(room, this.sight);
    const effects = this.#effects;

    room.onAdd((entity) => {
      if (!entity.has("painter")) return;
      this.#figures.set(entity, new Figure(room, entity));
      if (entity.team === room.me.team && entity.get("painter")?.shielded) effects.ripple(entity.position, "#fff", 1.6);
    });
    room.onRemove((entity) => this.#figures.delete(entity));
    room.onChange("painter", (body, now, before) => {
      if (now?.charged && before?.charged === false && this.sight.shows(body))
        effects.shout(body.position, "BIG PAINT!", "#ffd84d");
    });
    room.onEvent("hit", (hit) => this.#showHit(hit));
    room.onEvent("rewound", (rewound) => {
      this.#rewound = { ...rewound, until: this.#time + 0.6 };
    });
    room.onEvent("verdict", (verdict) => {
      if (verdict.excused || !player.body || this.#time - this.#refusedAt < 0.7) return;
      this.#refusedAt = this.#time;
      effects.shout(player.body.position, `${titleOf(verdict)}!`, "#ff7d96");
    });
    room.onEvent("fire", ({ to }, { team }) => {
      effects.burst(to, colours[team].main, 3, 1);
      effects.ripple(to, colours[team].light, 0.8);
    });
  }

  #showHit({ by, victim, at, splatted }: PaintHit): void {
    const { me, players } = this.#room;
    const { main, light } = colours[players.get(by)?.team ?? 0];
    for (const [body, figure] of this.#figures) if (body.owner === victim) figure.flash = 0.08;
    if (victim === me.id) this.#camera.shake = splatted ? 0.9 : 0.3;
    if (!splatted) return;
    this.#effects.burst(at, main, 22, 3);
    this.#effects.burst(at, light, 12, 2.2);
    this.#effects.ripple(at, "#fff", 3);
    if (by === me.id) this.#effects.shout(at, "SPLAT!", light);
  }

  /** Draws a frame, at a time in seconds. */
  draw(time: number, { ghost = false, wallhack = false } = {}): void {
    const dt = Math.min(Math.max(time - this.#time, 0.001), 0.25);
    const { pen } = this.#camera;
    const { body } = this.#player;
    this.#time = time;
    this.sight.update();
    const { eye } = this.sight;
    // A splatted player has a moment to see what happened, before the camera goes to a teammate.
    if (body) this.#aliveAt = time;
    if (eye && (body || time - this.#aliveAt > 1)) this.#focus = eye;
    else if (this.#room.me.player?.spectator) this.#focus = undefined;
    this.#camera.follow(wallhack || matchOf(this.#room).phase === Phase.Results ? undefined : this.#focus, dt);
    this.#turf.refresh();
    for (const [entity, figure] of this.#figures) figure.animate(dt, wallhack || this.sight.shows(entity));

    drawFloor(pen, this.#turf);
    const sprites: Sprite[] = [];
    for (const entity of this.#room.entities.values()) this.#place(pen, entity, sprites);
    this.sight.shade(pen, [0, 0, WIDTH, DEPTH], 0);
    for (const shot of this.#player.gun.shots) {
      if (!wallhack && shot.team !== this.#room.me.team && !this.sight.reaches(shot.position)) continue;
      sprites.push([depthOf(shot.position), () => drawShot(pen, this.#room, shot)]);
    }
    for (const [, draw] of sprites.sort(([a], [b]) => a - b)) draw();
    this.#lastSeen.update(dt);
    if (wallhack) drawWallhack(this.#camera, this.#room, this.sight);
    else this.#lastSeen.draw(pen);

    if (body?.control && this.#player.gun.target) drawTarget(pen, this.#player.gun.target);
    if (body && ghost) drawGhost(pen, body);
    if (this.#rewound && time < this.#rewound.until) drawHitboxes(pen, this.#rewound.feet, this.#rewound.seconds);
    for (const figure of this.#figures.values()) faded(pen, figure.shown, () => figure.drawTag(pen));
    this.#effects.draw(pen, dt);
  }

  /** Draws the part of an entity that lies on the floor, and queues the part that stands up. */
  #place(pen: Pen, entity: Entity, sprites: Sprite[]): void {
    switch (entity.get("kind")) {
      case "base":
        drawBase(pen, entity, this.#time);
        break;
      case "wall":
      case "platform":
        drawBlockShadow(pen, entity);
        sprites.push([footprint(entity).area[1], () => drawBlock(pen, entity, this.#turf, this.sight)]);
        break;
      case "barrel":
        sprites.push([depthOf(entity.position), () => drawBarrel(pen, entity, this.#time)]);
        break;
      case "painter": {
        const figure = this.#figures.get(entity);
        if (figure)
          sprites.push([depthOf(entity.position), () => faded(pen, figure.shown, () => figure.draw(pen, this.#time))]);
      }
    }
  }
}
