/** @import { Entity, Room } from "./gen/gems.js" */

export const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));

/** Once `draw` has run, it draws in metres from the middle of the field: x to the right, z down. */
export const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** @type {WeakMap<Entity, [number, number][]>} */
const trails = new WeakMap();
let pixelsPerMetre = 1;

/** @param {Entity} runner */
export const colorOf = (runner) => `hsl(${runner.get("runner")?.hue} 90% 68%)`;

/** Finds the place on the field that is under a pointer. @param {PointerEvent} event */
export function toField({ clientX, clientY }) {
  return { x: (clientX - innerWidth / 2) / pixelsPerMetre, z: (clientY - innerHeight / 2) / pixelsPerMetre };
}

/** @param {Room} room @param {number} edge */
export function draw(room, edge) {
  const [width, height] = [innerWidth, innerHeight].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  pixelsPerMetre = Math.min(innerWidth, innerHeight - 100) / (2 * edge + 2);
  const scale = pixelsPerMetre * devicePixelRatio;
  pen.reset();
  pen.setTransform(scale, 0, 0, scale, width / 2, height / 2);

  drawField(edge);
  for (const entity of room.entities.values()) {
    if (entity.has("gem")) drawGem(entity, room.renderTime);
    if (entity.has("runner")) drawRunner(entity);
  }
}

/** @param {number} edge */
function drawField(edge) {
  pen.beginPath();
  pen.roundRect(-edge - 0.6, -edge - 0.6, 2 * edge + 1.2, 2 * edge + 1.2, 0.6);
  Object.assign(pen, { fillStyle: "#11152e", strokeStyle: "#46519c", lineWidth: 0.08 });
  pen.fill();
  pen.stroke();
  pen.fillStyle = "#2c3467";
  for (let x = -edge; x <= edge; x += 2) {
    for (let z = -edge; z <= edge; z += 2) pen.fillRect(x - 0.05, z - 0.05, 0.1, 0.1);
  }
}

/** @param {Entity} gem @param {number} time */
function drawGem(gem, time) {
  const { x, z } = gem.position;
  const rare = (gem.get("gem")?.worth ?? 1) > 1;
  const size = (rare ? 0.65 : 0.45) + 0.04 * Math.sin(time * 4 + gem.id);
  pen.save();
  for (const side of [-1, 1]) {
    const color = `hsl(${rare ? 45 : 150} 90% ${62 - side * 12}%)`;
    Object.assign(pen, { fillStyle: color, shadowColor: color, shadowBlur: 16 });
    pen.beginPath();
    pen.moveTo(x, z - size);
    pen.lineTo(x + side * size * 0.7, z);
    pen.lineTo(x, z + size);
    pen.fill();
  }
  pen.restore();
}

/** @param {Entity} runner */
function drawRunner(runner) {
  const { x, z } = runner.position;
  const trail = [...(trails.get(runner) ?? []).slice(-15), /** @type {[number, number]} */ ([x, z])];
  trails.set(runner, trail);
  pen.save();
  Object.assign(pen, { fillStyle: colorOf(runner), strokeStyle: "white", lineWidth: 0.12 });
  trail.forEach((point, i) => {
    const fresh = (i + 1) / trail.length;
    pen.globalAlpha = fresh < 1 ? fresh * 0.2 : 1;
    pen.beginPath();
    pen.arc(...point, 0.55 * fresh, 0, 2 * Math.PI);
    pen.fill();
  });
  if (runner.control) pen.stroke();
  pen.restore();
}
