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

  grab(event: PointerEvent): void {
    if (this.#start) return;
    this.#start = event;
    Object.assign(this.#element.style, { left: `${event.clientX}px`, top: `${event.clientY}px` });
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
    Object.assign(this.#element.style, { left: "", top: "" });
  }
}
