// What a recording adds to the map: the path that led to a refusal, and a refused move.
import type { Move, Point } from "./recorded.ts";

export interface Claim {
  trail: Point[];
  move?: Move | undefined;
}

/** Pixels past which a line is cut short, since a canvas drops one that is far too long. */
const LONGEST = 4000;

export function drawClaim(
  c: CanvasRenderingContext2D,
  { trail, move }: Claim,
  place: (point: Point) => [number, number],
): void {
  const { color: ink, caretColor: bad, outlineColor: good } = getComputedStyle(c.canvas);
  c.save();
  c.strokeStyle = c.fillStyle = ink;
  c.lineWidth = 1;
  c.beginPath();
  for (const point of trail) c.lineTo(...place(point));
  c.stroke();
  for (const [x, y] of trail.map(place)) c.fillRect(x - 1.5, y - 1.5, 3, 3);
  if (move) {
    const [left, top] = place(move.from);
    c.lineWidth = 2;
    c.font = "600 12px system-ui, sans-serif";
    // The words go on either side of the move, and so apart however short it is.
    const upright = Math.abs(move.claimed.z - move.from.z) > Math.abs(move.claimed.x - move.from.x);
    for (const [name, color, dash, side] of [
      ["claimed", bad, [5, 4], 1],
      ["allowed", good, [], -1],
    ] as const) {
      const [farX, farY] = place(move[name]);
      const part = LONGEST / Math.max(Math.hypot(farX - left, farY - top), LONGEST);
      const [x, y] = [left + (farX - left) * part, top + (farY - top) * part];
      c.strokeStyle = c.fillStyle = color;
      c.setLineDash([...dash]);
      c.stroke(new Path2D(`M${left} ${top}L${x} ${y}`));
      c.setLineDash([]);
      c.stroke(new Path2D(dash.length ? `M${x - 5} ${y - 5}l10 10m0 -10l-10 10` : `M${x - 7} ${y - 7}h14v14h-14z`));
      c.textAlign = upright ? (side > 0 ? "left" : "right") : "center";
      c.fillText(name, upright ? x + 14 * side : x, upright ? y + 4 : y + 4 - 20 * side);
    }
  }
  c.restore();
}
