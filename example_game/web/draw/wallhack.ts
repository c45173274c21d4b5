import type { Room } from "../gen/paint.js";
import type { Camera } from "./camera.ts";
import { LIFT, label, OUTLINE } from "./pen.ts";
import type { Sight } from "./sight.ts";

const RED = "#ff2e5b";

/** Draws a box on each opponent that the page has, and a line to them, as wallhacks do. Those that it lacks, it cannot draw. */
export function drawWallhack({ pen, pixel }: Camera, room: Room, sight: Sight): void {
  const { eye } = sight;
  for (const body of room.entities.values()) {
    if (!body.has("painter") || body.team === room.me.team) continue;
    const { x, y, z } = body.position;
    const middle = z - y * LIFT - 0.5;
    pen.beginPath();
    pen.rect(x - 0.9, middle - 0.95, 1.8, 1.9);
    if (eye) {
      pen.moveTo(eye.x, eye.z - eye.y * LIFT - 0.5);
      pen.lineTo(x, middle + 0.95);
    }
    for (const [colour, width] of [
      [OUTLINE, 4.5],
      [RED, 2.5],
    ] as const) {
      pen.strokeStyle = colour;
      pen.lineWidth = width * pixel;
      pen.stroke();
    }
    const words = sight.shows(body) ? "in view anyway" : "near a corner";
    label(pen, words, x, middle + 1 + 13 * pixel, 12 * pixel, "#ffb3c3");
  }
}
