/** How far a pointer has been dragged on each axis, with y down. A full tilt is 1, and a long drag is more. */
export interface Tilt {
  x: number;
  y: number;
}

/**
 * Makes a stick of the first pointer that goes down on a surface, until it lifts and whatever the others do.
 * `reach` is the pixels of drag for a full tilt. A `ring` is shown there, with the knob's place in `--knob`.
 * The function that it returns reads the stick.
 */
export function watchStick(surface: HTMLElement, reach: number, ring?: HTMLElement): () => Tilt | undefined {
  let stick: (Tilt & { from: PointerEvent }) | undefined;

  function show() {
    if (!ring) return;
    ring.hidden = !stick;
    if (!stick) return;
    ring.style.translate = `${stick.from.x}px ${stick.from.y}px`;
    const percent = 25 / Math.max(1, Math.hypot(stick.x, stick.y));
    ring.style.setProperty("--knob", `${50 + percent * stick.x}% ${50 + percent * stick.y}%`);
  }

  surface.addEventListener("pointerdown", (event) => {
    if (stick || event.button !== 0) return;
    surface.setPointerCapture(event.pointerId);
    stick = { from: event, x: 0, y: 0 };
    show();
  });
  surface.addEventListener("pointermove", (event) => {
    if (!stick || event.pointerId !== stick.from.pointerId) return;
    stick.x = (event.x - stick.from.x) / reach;
    stick.y = (event.y - stick.from.y) / reach;
    show();
  });
  surface.addEventListener("lostpointercapture", (event) => {
    if (event.pointerId === stick?.from.pointerId) stick = undefined;
    show();
  });
  return () => stick;
}
