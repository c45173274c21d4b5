// The parts of the scene that stand still: the surroundings, the floor, bases, walls, platforms and the barrel.
import { BASE_RADIUS, DEPTH, type Entity, WIDTH } from "../gen/paint.js";
import { type Area, colours, LIFT, label, OUTLINE, oval, type Pen, ring, slab, TAU } from "./pen.ts";
import type { Sight } from "./sight.ts";
import type { Turf } from "./turf.ts";

export const SHADOW = "rgb(27 22 56 / 0.24)";

export function drawFloor(pen: Pen, turf: Turf): void {
  pen.fillStyle = "#17132f";
  pen.fillRect(-100, -100, 300, 300);
  slab(pen, [-0.6, DEPTH - 0.5, WIDTH + 1.2, 2], 0.7, "#2b2459");
  pen.strokeStyle = "#564ba0";
  pen.lineWidth = 1.2;
  pen.strokeRect(0, -0.6, WIDTH, DEPTH + 0.6);
  for (let x = 2; x < WIDTH; x += 4) {
    const { main } = colours[x < WIDTH / 2 ? 1 : 2];
    for (const y of [-0.98, DEPTH + 0.22]) slab(pen, [x - 0.8, y, 1.6, 0.16], 0.08, main);
  }
  slab(pen, [0, -0.6, WIDTH, 0.7], 0, "#372e73");
  turf.copy(pen, 0, 0, WIDTH, DEPTH, 0);
  slab(pen, [0, 0, WIDTH, 0.3], 0, SHADOW);
  slab(pen, [0, 0.3, 0.25, DEPTH - 0.3], 0, SHADOW);
}

export function drawBase(pen: Pen, base: Entity, time: number): void {
  const { x, z } = base.position;
  const { main, dark, light } = colours[base.team];
  oval(pen, x, z, BASE_RADIUS + 0.15, BASE_RADIUS + 0.15, "#372e73", 0.07);
  oval(pen, x, z, BASE_RADIUS - 0.4, BASE_RADIUS - 0.4, dark);
  const pulse = (time * 0.5) % 1;
  pen.globalAlpha = 1 - pulse;
  ring(pen, x, z, pulse * (BASE_RADIUS - 0.5), light, 0.1);
  pen.globalAlpha = 1;
  pen.setLineDash([(TAU * (BASE_RADIUS - 0.12)) / 24]);
  pen.lineDashOffset = time * 0.4;
  ring(pen, x, z, BASE_RADIUS - 0.12, main, 0.16);
  pen.setLineDash([]);
}

/** Metres. Walls are too high to jump or see over, and only this much of one is drawn. */
const WALL_FOOT = 2;

/** A wall's or platform's place on the floor, and how far up the screen its top is. */
export function footprint(block: Entity): { area: Area; lift: number } {
  const { x, z } = block.position;
  const half = block.get("$solid")?.shape.half ?? { x: 0, y: 0, z: 0 };
  return { area: [x - half.x, z - half.z, 2 * half.x, 2 * half.z], lift: Math.min(2 * half.y, WALL_FOOT) * LIFT };
}

export function drawBlockShadow(pen: Pen, block: Entity): void {
  const { area, lift } = footprint(block);
  const [x, z, width, depth] = area;
  slab(pen, [x, z, width + lift * 0.55, depth + lift * 0.35], 0.2, SHADOW);
}

export function drawBlock(pen: Pen, block: Entity, turf: Turf, sight: Sight): void {
  const { area, lift } = footprint(block);
  const [x, z, width, depth] = area;
  const wall = block.get("kind") === "wall";
  slab(pen, [x, z - lift, width, depth + lift], 0.08, wall ? "#372e73" : "#8277cf");
  if (wall) {
    slab(pen, [x, z - lift, width, depth], 0.08, "#6a5fc0");
    slab(pen, [x + 0.22, z - lift + 0.22, width - 0.44, depth - 0.44], 0.1, "#564ba0");
    slab(pen, [x + 0.2, z + depth - lift + 0.3, width - 0.4, 0.12], 0.06, "#ffd84d");
  } else {
    turf.copy(pen, x, z, width, depth, lift);
    slab(pen, [x, z - lift, width, depth], 0, "rgb(255 255 255 / 0.14)");
    for (let rib = 0.5; rib < width; rib++) slab(pen, [x + rib - 0.25, z + depth - 0.34, 0.5, 0.14], 0.07, "#4a4090");
    pen.strokeStyle = "#bdb4f5";
    pen.lineWidth = 0.18;
    pen.strokeRect(x + 0.1, z - lift + 0.1, width - 0.2, depth - 0.18);
    sight.shade(pen, area, lift);
  }
  pen.beginPath();
  pen.roundRect(x, z - lift, width, depth + lift, 0.08);
  pen.strokeStyle = OUTLINE;
  pen.lineWidth = 0.07;
  pen.stroke();
}

export function drawBarrel(pen: Pen, barrel: Entity, time: number): void {
  const { x, y, z } = barrel.position;
  const ground = z - y * LIFT;
  const top = ground - 1.25 - 0.12 * Math.sin(time * 4);
  oval(pen, x, ground, 0.55, 0.35, SHADOW);
  pen.globalAlpha = 1 - (time % 1);
  ring(pen, x, ground, 0.6 + (time % 1), "#ffd84d", 0.14);
  pen.globalAlpha = 1;
  slab(pen, [x - 0.48, top, 0.96, 1.05], 0.26, "#ffd84d", 0.08);
  oval(pen, x, top + 0.12, 0.48, 0.22, `hsl(${time * 160} 95% 66%)`, 0.08);
  pen.beginPath();
  for (const [dx, dy] of [
    [0.1, 0.42],
    [-0.18, 0.72],
    [0, 0.72],
    [-0.1, 0.98],
    [0.2, 0.63],
    [0.02, 0.63],
  ]) {
    pen.lineTo(x + dx, top + dy);
  }
  pen.fillStyle = OUTLINE;
  pen.fill();
  label(pen, "Big paint", x, top - 0.35, 0.4, "#ffd84d");
}
