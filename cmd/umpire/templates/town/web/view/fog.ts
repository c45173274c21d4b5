import Phaser from "phaser";
import { Layers, sphere } from "../gen/sdk/umpire.js";
import type { Entity } from "../gen/village.js";
import { isHero, type Visit } from "../visit";
import type { Stage } from "./stage";

const CELL = 4; // pixels of the world to one of the fog, which is drawn smoothed
const RAYS = 200; // from each hero
const WALL_DEPTH = 7; // cells into a wall that light shows
const COLOUR = [13, 10, 24];
/** How bright a place stays once it has been seen. */
const REMEMBERED = 0.36;
/** Milliseconds. The fade smooths over the time between two looks. */
const [FADE, LOOK_EVERY] = [60, 45];

export interface Fog {
  draw(): void;
  /** How much of an entity to draw, from 0 to 1. The server sends it a little before it can be seen, so that it is never late. */
  shows(entity: Entity): number;
}

/** Steps to the cells around one, nearest first. Those below count as nearer, since a wall's face is above its floor. */
const around = Array.from({ length: (2 * WALL_DEPTH + 1) ** 2 }, (_, i) => {
  const [x, y] = [(i % (2 * WALL_DEPTH + 1)) - WALL_DEPTH, Math.floor(i / (2 * WALL_DEPTH + 1)) - WALL_DEPTH];
  return { x, y, far: Math.hypot(x, y > 0 ? y / 1.5 : y) };
}).sort((a, b) => a.far - b.far);

/** Draws the dark on a map that has the property `sight`: black where no hero has looked, and dim where none is looking. */
export function showFog(stage: Stage, { room }: Visit, map: Phaser.Tilemaps.Tilemap): Fog {
  const properties = Object.values(map.properties) as { name: string; value: number }[];
  const range = properties.find(({ name }) => name === "sight")?.value;
  if (!range) return { draw() {}, shows: () => 1 };

  const [columns, rows] = [Math.ceil(map.widthInPixels / CELL), Math.ceil(map.heightInPixels / CELL)];
  const grid = () => new Float32Array(columns * rows);
  // What heroes saw at the last look, the same as it fades in and out, and the most that there has been.
  const [lit, light, explored] = [grid(), grid(), grid()];
  const cellAt = (column: number, row: number) =>
    Phaser.Math.Clamp(row, 0, rows - 1) * columns + Phaser.Math.Clamp(column, 0, columns - 1);

  if (stage.textures.exists("fog")) stage.textures.remove("fog");
  const texture = stage.textures.createCanvas("fog", columns, rows) as Phaser.Textures.CanvasTexture;
  const picture = new ImageData(columns, rows);
  for (let i = 0; i < lit.length; i++) picture.data.set(COLOUR, 4 * i);
  stage.add.image(0, 0, "fog").setOrigin(0).setScale(CELL).setDepth(1.5e4);

  const walls = new Array<boolean | undefined>(lit.length);
  function isWall(column: number, row: number) {
    const cell = cellAt(column, row);
    if (walls[cell] === undefined) {
      const position = { x: (column + 0.5) * CELL, y: (row + 0.5) * CELL, z: 0 };
      walls[cell] = room.level.overlap({ shape: sphere(0.5), position }, Layers.sight).length > 0;
    }
    return walls[cell];
  }

  /** No ray enters a wall, so each cell of one is as bright as the nearest floor, less with depth. */
  const floors = new Array<{ x: number; y: number; share: number } | undefined>(lit.length);
  function floorOf(column: number, row: number) {
    const cell = cellAt(column, row);
    let floor = floors[cell];
    if (!floor) {
      const step = around.find(({ x, y }) => !isWall(column + x, row + y)) ?? { x: 0, y: 0, far: Infinity };
      const share = Phaser.Math.Clamp((WALL_DEPTH / 1.5 + 0.5 - step.far) / 2, 0, 1);
      floor = { x: (column + step.x + 0.5) * CELL, y: (row + step.y + 0.5) * CELL, share };
      floors[cell] = floor;
    }
    return floor;
  }

  function look({ position: eye }: Entity, range: number) {
    const depths = Array.from({ length: RAYS + 1 }, (_, i) => {
      const angle = Math.PI * ((2 * i) / RAYS - 1);
      const to = { x: eye.x + range * Math.cos(angle), y: eye.y + range * Math.sin(angle), z: 0 };
      return range * (room.level.ray(eye, to, Layers.sight)?.fraction ?? 1);
    });
    const reach = Math.ceil(range / CELL) + WALL_DEPTH;
    const [ownColumn, ownRow] = [Math.floor(eye.x / CELL), Math.floor(eye.y / CELL)];
    for (let row = Math.max(ownRow - reach, 0); row < Math.min(ownRow + reach, rows); row++) {
      for (let column = Math.max(ownColumn - reach, 0); column < Math.min(ownColumn + reach, columns); column++) {
        const { x, y, share } = floorOf(column, row);
        const far = Math.sqrt((x - eye.x) ** 2 + (y - eye.y) ** 2);
        if (!share || far > range) continue;
        // The two rays on either side are blended, which softens a shadow's edge.
        const ray = Math.min(((Math.atan2(y - eye.y, x - eye.x) / Math.PI + 1) * RAYS) / 2, RAYS - 1e-6);
        const clear = (i: number) => Phaser.Math.Clamp((depths[i] - far) / CELL + 1, 0, 1);
        const seen = Phaser.Math.Linear(clear(Math.floor(ray)), clear(Math.floor(ray) + 1), ray % 1);
        const cell = row * columns + column;
        lit[cell] = Math.max(lit[cell], seen * share * Phaser.Math.SmoothStep(range - far, 0, range / 2.5));
      }
    }
  }

  let [drawnAt, lookedAt] = [-Infinity, -Infinity];
  return {
    draw() {
      const now = performance.now();
      const ease = 1 - Math.exp((drawnAt - now) / FADE);
      drawnAt = now;
      if (now - lookedAt >= LOOK_EVERY) {
        lookedAt = now;
        lit.fill(0);
        for (const entity of room.entities.values()) if (isHero(entity)) look(entity, range);
      }
      for (let i = 0; i < lit.length; i++) {
        light[i] += (lit[i] - light[i]) * ease;
        explored[i] = Math.max(explored[i], light[i]);
      }
      for (let i = 0; i < lit.length; i++) {
        picture.data[4 * i + 3] = 255 * (1 - REMEMBERED * blurred(explored, i) - (1 - REMEMBERED) * blurred(light, i));
      }
      texture.context.putImageData(picture, 0, 0);
      texture.refresh().setFilter(Phaser.Textures.FilterMode.LINEAR);
    },
    shows(entity) {
      if (isHero(entity) || entity.has("$solid")) return 1;
      const { x, y } = entity.position;
      return Math.min(4 * light[cellAt(Math.floor(x / CELL), Math.floor(y / CELL))], 1);
    },
  };

  function blurred(values: Float32Array, i: number) {
    if (i < columns || i >= values.length - columns) return values[i];
    return (2 * values[i] + values[i - 1] + values[i + 1] + values[i - columns] + values[i + columns]) / 6;
  }
}
