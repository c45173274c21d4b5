/** Pixels from the centre to full tilt. */
const REACH = 44;

/** A thumb stick that moves to wherever the thumb lands. Its axes run from -1 to 1. */
export class Stick {
  x = 0;
  y = 0;
  readonly #element: HTMLElement;
  #start: PointerEvent | undefined;

  constructor(element: HTMLElement) {
    this.#element = element;
    addEventListener("pointermove", (event) => {
      if (event.pointerId !== this.#start?.pointerId) return;
      this.#tilt(event.clientX - this.#start.clientX, event.clientY - this.#start.clientY);
    });
    for (const type of ["pointerup", "pointercancel"] as const) {
      addEventListener(type, (event) => event.pointerId === this.#start?.pointerId && this.#release());
    }
    addEventListener("blur", () => this.#release());
  }

  /** Follows a finger, unless it already follows another. */
  grab(event: PointerEvent): void {
    if (this.#start) return;
    this.#start = event;
    const { x, y, width, height } = this.#element.getBoundingClientRect();
    this.#element.style.setProperty("--shift", `${event.x - x - width / 2}px ${event.y - y - height / 2}px`);
  }

  #tilt(x: number, y: number): void {
    const length = Math.max(REACH, Math.hypot(x, y));
    this.x = x / length;
    this.y = y / length;
    this.#element.style.setProperty("--tilt", `${this.x * REACH}px ${this.y * REACH}px`);
  }

  #release(): void {
    this.#start = undefined;
    this.#tilt(0, 0);
    this.#element.style.removeProperty("--shift");
  }
}
