const WINDOW = 64; // samples: about two seconds
const REFRESH = 8; // samples between estimates, once the window has that many
const QUANTILE = 0.95;
const MAX_BUFFER = 0.15; // what is later than this is a stall, not jitter
const SLEW = 0.05;
const SNAP = 1;

/**
 * Maps the local clock to the server time to draw, in seconds. It watches transit
 * times, as internal/jitter does: arrival on our clock, less departure on the server's.
 */
export class Clock {
  /** The transit time within which nearly every sync arrives. */
  target = 0;
  /** The shortest recent transit time. */
  fastest = 0;
  readonly #interval: number;
  readonly #samples = new Float64Array(WINDOW);
  #count = 0;
  #offset = Infinity;
  #slewedAt = 0;
  #rough = false;

  /** The interval is the time between syncs. */
  constructor(interval: number) {
    this.#interval = interval;
  }

  /** Forgets the samples of a link that has gone. */
  restart(): void {
    this.#count = 0;
  }

  /** A rough sample is of an early sync, which left some time after its tick. It serves until the next. */
  add(transit: number, rough = false): void {
    if (this.#rough) {
      this.#count = 0;
      this.#offset = Infinity;
    }
    this.#rough = rough;
    this.#samples[this.#count++ % WINDOW] = transit;
    if (this.#count > REFRESH && this.#count % REFRESH) return;
    const sorted = this.#samples.slice(0, this.#count).sort();
    this.fastest = sorted[0];
    this.target = Math.min(sorted[Math.floor(QUANTILE * sorted.length)], this.fastest + MAX_BUFFER);
  }

  /** Returns the server time to draw: one whose next sync has nearly always arrived. */
  drawTime(now: number): number {
    const goal = this.target + this.#interval;
    const error = goal - this.#offset;
    const reach = SLEW * Math.max(0, now - this.#slewedAt);
    this.#slewedAt = now;
    this.#offset = Math.abs(error) > SNAP ? goal : this.#offset + Math.max(-reach, Math.min(reach, error));
    return now - this.#offset;
  }
}
