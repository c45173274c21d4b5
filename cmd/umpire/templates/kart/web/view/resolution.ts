const SLOW_FRAME = 1 / 25; // seconds; a screen held to 30 Hz is not slow
const STEP = 0.75;
const LOWEST = 0.5; // it falls no further once the pixel ratio is under this

/** Chooses a pixel ratio: lower after each second of slow frames, and higher again after a while without. */
export class Resolution {
  #level = 0; // steps below the best
  #slowFor = 0; // seconds
  #smoothFor = 0;
  /** Seconds of smooth frames before a step up. It doubles when one proves too much, so the picture does not pump. */
  #patience = 4;
  #onTrial = false;

  /** Takes a frame of dt seconds and the screen's best ratio, and returns the ratio to draw at. */
  next(dt: number, best: number): number {
    this.#slowFor = dt > SLOW_FRAME ? this.#slowFor + dt : 0;
    this.#smoothFor = this.#slowFor > 0.25 ? 0 : this.#smoothFor + dt; // one hitch does not count
    if (this.#slowFor > 1 && best * STEP ** this.#level > LOWEST) {
      if (this.#onTrial) this.#patience = Math.min(2 * this.#patience, 64);
      this.#step(+1);
    } else if (this.#smoothFor > this.#patience) {
      this.#onTrial = false;
      if (this.#level > 0) this.#step(-1);
    }
    return best * STEP ** this.#level;
  }

  #step(by: number) {
    this.#level += by;
    this.#onTrial = by < 0;
    this.#slowFor = this.#smoothFor = 0;
  }
}
