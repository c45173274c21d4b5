import type { Down, Marker } from "./api.ts";
import { clip, colorOf } from "./format.ts";
import { type Box, boxOf, type Scenery, union } from "./scenery.ts";

const MARGIN = 28; // pixels
const REACH = 14; // pixels from a click to what it picks
const SMALLEST_SPAN = 10; // metres
const MOST_LABELS = 32;

const AXES: Record<Down, string> = { z: " m · x → · z ↓", y: " · x → · y ↓", "-y": " · x → · y ↑" };

/** A 3D room from above, or a 2D one as its players see it. Here z is whatever runs down the screen. */
export class RoomMap {
  scenery: Scenery | undefined;
  down: Down = "z";
  readonly #canvas: HTMLCanvasElement;
  #markers: Marker[] = [];
  #names = new Map<string, string>();
  #chosen = "";
  /** All that has been seen since the last fit. It only grows, so that the view holds still. */
  #seen: Box | undefined;
  /** Whether the operator has taken over the view. */
  #steered = false;
  #view = { x: 0, z: 0, scale: 1 };

  constructor(canvas: HTMLCanvasElement, onPick: (entity: string) => void) {
    this.#canvas = canvas;
    let dragged = 0;
    canvas.onpointerdown = (event) => {
      dragged = 0;
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = ({ buttons, movementX, movementY }) => {
      dragged += buttons ? Math.hypot(movementX, movementY) : 0;
      if (buttons && dragged > 4) this.#steer(-movementX, -movementY, 1);
    };
    canvas.onclick = ({ offsetX, offsetY }) => {
      const picked = dragged > 4 ? undefined : this.#pick(offsetX, offsetY);
      if (picked) onPick(picked.entity);
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      const zoom = event.deltaY < 0 ? 1.2 : 1 / 1.2;
      const toPointer = (offset: number, size: number) => (offset - size / 2) * (1 - 1 / zoom);
      this.#steer(toPointer(event.offsetX, canvas.clientWidth), toPointer(event.offsetY, canvas.clientHeight), zoom);
    };
  }

  /** Has the view follow what the room holds again. */
  fit(): void {
    this.#seen = undefined;
    this.#steered = false;
  }

  /** The names are players', by their entity. */
  show(markers: Marker[], names: Map<string, string>, chosen: string): void {
    [this.#markers, this.#names, this.#chosen] = [markers, names, chosen];
    if (!this.#steered) this.#frame();
    this.#draw();
  }

  #steer(right: number, down: number, zoom: number): void {
    const { x, z, scale } = this.#view;
    this.#view = { x: x + right / scale, z: z + down / scale, scale: Math.min(scale * zoom, 1e4) };
    this.#steered = true;
    this.#draw();
  }

  #frame(): void {
    for (const marker of this.#markers) this.#seen = union(this.#seen, boxOf(marker));
    if (this.scenery?.box) this.#seen = union(this.#seen, this.scenery.box);
    const { left, right, top, bottom } = this.#seen ?? { left: 0, right: 0, top: 0, bottom: 0 };
    const fitting = (pixels: number, span: number) => Math.max(pixels - 2 * MARGIN, 1) / Math.max(span, SMALLEST_SPAN);
    const scale = Math.min(
      fitting(this.#canvas.clientWidth, right - left),
      fitting(this.#canvas.clientHeight, bottom - top),
    );
    this.#view = { x: (left + right) / 2, z: (top + bottom) / 2, scale };
  }

  #place({ x, z }: { x: number; z: number }): [number, number] {
    const view = this.#view;
    return [
      this.#canvas.clientWidth / 2 + (x - view.x) * view.scale,
      this.#canvas.clientHeight / 2 + (z - view.z) * view.scale,
    ];
  }

  /** Takes the nearest centre within reach, or else the smallest solid under the point. */
  #pick(x: number, y: number): Marker | undefined {
    let best: Marker | undefined;
    let least = Number.POSITIVE_INFINITY;
    for (const marker of this.#markers) {
      const [left, top] = this.#place(marker);
      const { right, bottom } = boxOf(marker);
      const [width, depth] = [right - marker.x, bottom - marker.z].map((half) => half * this.#view.scale);
      const distance = Math.hypot(left - x, top - y);
      const under = Math.abs(left - x) <= width && Math.abs(top - y) <= depth;
      let cost = Number.POSITIVE_INFINITY;
      if (marker.solid && under) cost = REACH + width * depth;
      else if (distance <= REACH) cost = distance;
      if (cost < least) [best, least] = [marker, cost];
    }
    return best;
  }

  #draw(): void {
    const canvas = this.#canvas;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const c = canvas.getContext("2d") as CanvasRenderingContext2D;
    const ink = getComputedStyle(canvas).color;
    c.scale(devicePixelRatio, devicePixelRatio);
    c.font = "11px system-ui, sans-serif";
    c.fillStyle = c.strokeStyle = ink;
    this.#drawScenery(c);
    this.#drawGrid(c);
    for (const marker of this.#markers) if (marker.solid) this.#drawSolid(c, marker, marker.solid);
    const owned = this.#markers.filter((marker) => marker.owner && !marker.solid);
    for (const marker of this.#markers) if (!marker.owner && !marker.solid) this.#drawDot(c, marker, ink, 2.5);
    for (const marker of owned) {
      const [x, y] = this.#drawDot(c, marker, colorOf(marker.owner as string), 5);
      c.beginPath();
      c.moveTo(x, y);
      c.lineTo(x + 11 * Math.sin(marker.yaw), y + 11 * Math.cos(marker.yaw));
      c.stroke();
      c.textAlign = "center";
      if (owned.length <= MOST_LABELS) c.fillText(clip(this.#names.get(marker.owner as string) ?? "", 16), x, y - 14);
    }
  }

  #drawScenery(c: CanvasRenderingContext2D): void {
    const { scale } = this.#view;
    c.save();
    c.translate(...this.#place({ x: 0, z: 0 }));
    c.scale(scale, scale);
    this.scenery?.draw(c, scale);
    c.restore();
  }

  #drawGrid(c: CanvasRenderingContext2D): void {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    const decade = 10 ** Math.floor(Math.log10(40 / this.#view.scale));
    const metres = decade * ([1, 2, 5].find((step) => step * decade * this.#view.scale >= 40) ?? 10);
    const gap = metres * this.#view.scale;
    const [left, top] = this.#place({ x: 0, z: 0 });
    c.fillText(`Grid ${Number(metres.toPrecision(1))}${AXES[this.down]}`, 12, height - 10);
    c.globalAlpha = 0.12;
    for (let x = left % gap; x < width; x += gap) c.fillRect(Math.round(x), 0, 1, height);
    for (let y = top % gap; y < height; y += gap) c.fillRect(0, Math.round(y), width, 1);
    c.globalAlpha = 1;
  }

  #drawSolid(c: CanvasRenderingContext2D, marker: Marker, solid: number[]): void {
    const [x, z, radius] = solid.map((metres) => metres * this.#view.scale);
    const chosen = marker.entity === this.#chosen;
    c.save();
    c.translate(...this.#place(marker));
    c.rotate(-marker.yaw);
    c.beginPath();
    c.roundRect(-x - radius, -z - radius, 2 * (x + radius), 2 * (z + radius), radius);
    c.lineWidth = chosen ? 2.5 : 1;
    c.globalAlpha = chosen ? 1 : 0.5;
    c.stroke();
    c.globalAlpha = 0.12;
    c.fill();
    c.restore();
  }

  #drawDot(c: CanvasRenderingContext2D, marker: Marker, color: string, radius: number): [number, number] {
    const [x, y] = this.#place(marker);
    c.fillStyle = c.strokeStyle = color;
    c.lineWidth = 1.5;
    c.beginPath();
    c.arc(x, y, radius, 0, 2 * Math.PI);
    c.fill();
    if (marker.entity === this.#chosen || marker.owner === this.#chosen) {
      c.beginPath();
      c.arc(x, y, radius + 5, 0, 2 * Math.PI);
      c.stroke();
    }
    return [x, y];
  }
}
