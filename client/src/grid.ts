// Mirrors the grid of internal/wire.

/** The fewest binary places of a packed position, which are under 0.5 mm, and of a quaternion's component. */
const POSITION_PLACES = 11;
const ROTATION_PLACES = 12;
/** How many spare places are gained or lost at once, and how many there can be. */
const SPARE_STEP = 2;
const MAX_SPARE = 4;
/** Microseconds of the timeline between two changes, each of which costs a keep. */
const WINDOW = 2e6;
/** Bytes a second. The gap between them is wider than one change makes for one entity, so the grid settles. */
const FINER_BELOW = 10 * 30;
const COARSER_ABOVE = 14 * 30;

/**
 * Chooses how finely a connection's moves are rounded. The server cannot tell rounding from
 * motion, and pays to pass it on to every viewer. So moves get spare places while those are cheap.
 */
export class Grid {
  /** Of packs and keeps, in this window. */
  bytes = 0;
  #spare = MAX_SPARE;
  #elapsed = 0;

  get places(): number[] {
    return [POSITION_PLACES + this.#spare, ROTATION_PLACES + this.#spare];
  }

  /** Counts a step of the timeline. */
  advance(micros: number): void {
    this.#elapsed += micros;
    if (this.#elapsed < WINDOW) return;
    const rate = (this.bytes * 1e6) / this.#elapsed;
    if (rate > COARSER_ABOVE && this.#spare > 0) this.#spare -= SPARE_STEP;
    else if (rate < FINER_BELOW && this.#spare < MAX_SPARE) this.#spare += SPARE_STEP;
    this.bytes = this.#elapsed = 0;
  }
}
