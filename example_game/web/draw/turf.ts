import { CELLS_PER_METRE, COLUMNS, type Entity, ROWS, type Room, TILE_SIDE } from "../gen/paint.js";
import type { Pen } from "./pen.ts";
import { drawCell, SIDE } from "./puddles.ts";

const indexOf = (column: number, row: number) =>
  Math.min(Math.max(row, 0), ROWS - 1) * COLUMNS + Math.min(Math.max(column, 0), COLUMNS - 1);

/** Keeps a picture of the floor up to date with the room's tiles. */
export class Turf {
  readonly #picture = new OffscreenCanvas(COLUMNS * SIDE, ROWS * SIDE);
  readonly #pen = this.#picture.getContext("2d", { alpha: false }) as OffscreenCanvasRenderingContext2D;
  readonly #teams = new Uint8Array(COLUMNS * ROWS);
  readonly #stale = new Set<number>(this.#teams.keys());

  constructor(room: Room) {
    room.onAdd((entity) => this.#read(entity));
    room.onChange("tile", (entity) => this.#read(entity));
  }

  /** Copies a part of the floor, given in metres, to the same place on the screen or some way above it. */
  copy(pen: Pen, x: number, z: number, width: number, depth: number, lift: number): void {
    const k = SIDE * CELLS_PER_METRE;
    pen.drawImage(this.#picture, x * k, z * k, width * k, depth * k, x, z - lift, width, depth);
  }

  /** Redraws the cells that have changed, and their neighbours. */
  refresh(): void {
    for (const cell of this.#stale) drawCell(this.#pen, cell % COLUMNS, Math.floor(cell / COLUMNS), this.#teamAt);
    this.#stale.clear();
  }

  readonly #teamAt = (column: number, row: number) => this.#teams[indexOf(column, row)];

  #read(entity: Entity): void {
    const tile = entity.get("tile");
    if (!tile) return;
    const across = COLUMNS / TILE_SIDE;
    for (let i = 0; i < TILE_SIDE * TILE_SIDE; i++) {
      const bit = 1n << BigInt(i);
      const column = (tile.index % across) * TILE_SIDE + (i % TILE_SIDE);
      const row = Math.floor(tile.index / across) * TILE_SIDE + Math.floor(i / TILE_SIDE);
      const team = tile.orange & bit ? 1 : tile.blue & bit ? 2 : 0;
      if (team === this.#teamAt(column, row)) continue;
      this.#teams[indexOf(column, row)] = team;
      for (let n = 0; n < 9; n++) this.#stale.add(indexOf(column + (n % 3) - 1, row + Math.floor(n / 3) - 1));
    }
  }
}
