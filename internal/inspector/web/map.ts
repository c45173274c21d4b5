import type { Down, Eye, Marker, Shape } from "./api.ts";
import { type Claim, drawClaim } from "./claim.ts";
import { clip, colorOf } from "./format.ts";
import { type Kind, kindOf, LOOKS, Outlines, type Sight } from "./looks.ts";
import type { Point } from "./recorded.ts";
import { type Box, boxOf, type Scenery, union } from "./scenery.ts";

const MARGIN = 28; // pixels
const REACH = 14; // pixels from a click to what it picks
const SMALLEST_SPAN = 10; // metres
const [CLOSEST, FARTHEST] = [1, 2000]; // units around a refused move
const MOST_LABELS = 32;
const UNSENT = 0.4; // opacity

const AXES: Record<Down, string> = { z: " m · x → · z ↓", y: " · x → · y ↓", "-y": " · x → · y ↑" };

/** A 3D room from above, or a 2D one as its players see it. Here z is whatever runs down the screen. */
export class RoomMap {
  scenery: Scenery | undefined;
  down: Down = "z";
  volumes: Shape[] = [];
  /** The player whose view the markers were judged by, if any. */
  viewer: { entity: string; eyes: Eye[] } | undefined;
  claim: Claim | undefined;
  readonly #canvas: HTMLCanvasElement;
  #markers: Marker[] = [];
  #names = new Map<string, string>();
  #chosen = "";
  /** All that has been seen since the last fit. It only grows, so that the view holds still. */
  #seen: Box | undefined;
  /** Whether the operator has taken over the view. */
  #steered = false;
  /** What the view keeps to in place of the whole room, until the next fit. */
  #close: Box | undefined;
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
    this.#seen = this.#close = undefined;
    this.#steered = false;
  }

  /** Has the view show a place, with enough around it to take in some others. */
  closeIn({ x, z }: Point, others: Point[]): void {
    const farthest = Math.max(...others.map((other) => Math.hypot(other.x - x, other.z - z)));
    const reach = Math.min(Math.max(1.5 * farthest, CLOSEST), FARTHEST);
    this.#close = { left: x - reach, right: x + reach, top: z - reach, bottom: z + reach };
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
    const { left, right, top, bottom } = this.#close ?? this.#seen ?? { left: 0, right: 0, top: 0, bottom: 0 };
    const least = this.#close ? 0 : SMALLEST_SPAN;
    const fitting = (pixels: number, span: number) => Math.max(pixels - 2 * MARGIN, 1) / Math.max(span, least);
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
    const { color: ink, accentColor: accent } = getComputedStyle(canvas);
    c.scale(devicePixelRatio, devicePixelRatio);
    c.font = "11px system-ui, sans-serif";
    c.fillStyle = c.strokeStyle = ink;
    const kinds = this.#drawShapes(c, accent);
    this.#drawGrid(c);
    this.#drawEyes(c);
    const owned = this.#markers.filter((marker) => marker.owner && !marker.solid);
    for (const marker of this.#markers) if (!marker.owner && !marker.solid) this.#drawDot(c, marker, ink, 2.5);
    const labelled: [number, number][] = [];
    for (const marker of owned) {
      const [x, y] = this.#drawDot(c, marker, colorOf(marker.owner as string), 5);
      c.beginPath();
      c.moveTo(x, y);
      c.lineTo(x + 11 * Math.sin(marker.yaw), y + 11 * Math.cos(marker.yaw));
      c.stroke();
      c.textAlign = "center";
      const crowded = labelled.some(([left, top]) => Math.abs(left - x) < 48 && Math.abs(top - y) < 12);
      const claimed = this.claim?.move && this.#close && marker.entity === this.#chosen; // which has words of its own
      if (owned.length > MOST_LABELS || crowded || claimed) continue;
      labelled.push([x, y]);
      c.fillText(clip(this.#names.get(marker.owner as string) ?? "", 16), x, y - 14);
    }
    c.globalAlpha = 1;
    if (this.claim) drawClaim(c, this.claim, (point) => this.#place(point));
    this.#drawLegend(c, kinds, ink, accent);
  }

  /** Draws all that has a size in the room's units, and returns its kinds. */
  #drawShapes(c: CanvasRenderingContext2D, accent: string): Set<Kind> {
    const { scale } = this.#view;
    const sight = this.#sight;
    const kinds = new Set(this.scenery?.outlines(sight).keys());
    c.save();
    c.translate(...this.#place({ x: 0, z: 0 }));
    c.scale(scale, scale);
    this.scenery?.draw(c, scale, sight);
    for (const marker of this.#markers) {
      if (!marker.solid) continue;
      const kind = kindOf(marker, sight);
      const look = { opacity: marker.unsent ? UNSENT : 1, chosen: marker.entity === this.#chosen };
      new Outlines(kind).add(marker).draw(c, scale, look);
      kinds.add(kind);
    }
    c.fillStyle = c.strokeStyle = accent;
    const volumes = new Outlines("volume");
    for (const volume of this.volumes) volumes.add(volume);
    volumes.draw(c, scale);
    if (this.volumes.length) kinds.add("volume");
    c.restore();
    return kinds;
  }

  /** Walls are judged at the height of the first eye, in steps, so that a jump does not have the level sorted in each frame. */
  get #sight(): Sight {
    const [eye] = this.viewer?.eyes ?? [];
    return eye && { height: this.down === "z" ? Math.round(eye.height * 4) / 4 : undefined };
  }

  #drawEyes(c: CanvasRenderingContext2D): void {
    if (!this.viewer) return;
    c.save();
    c.fillStyle = c.strokeStyle = colorOf(this.viewer.entity);
    const ranges = new Path2D();
    for (const eye of this.viewer.eyes) {
      const [x, y] = this.#place(eye);
      const radius = eye.range * this.#view.scale;
      ranges.moveTo(x + radius, y);
      ranges.arc(x, y, radius, 0, 2 * Math.PI);
      c.strokeRect(x - 8, y - 8, 16, 16);
    }
    c.globalAlpha = 0.08;
    c.fill(ranges);
    c.restore();
  }

  /** Names the kinds of collider in view, other than plain solids, from the top right. */
  #drawLegend(c: CanvasRenderingContext2D, kinds: Set<Kind>, ink: string, accent: string): void {
    const { clientWidth: width } = this.#canvas;
    let [right, y] = [width - 12, 14];
    c.textAlign = "right";
    for (const [kind, { name }] of Object.entries(LOOKS).reverse() as [Kind, { name: string }][]) {
      if (kind === "wall" || !kinds.has(kind)) continue;
      const words = c.measureText(name).width;
      if (right - words < 30) [right, y] = [width - 12, y + 14];
      c.fillStyle = ink;
      c.fillText(name, right, y + 1);
      c.fillStyle = c.strokeStyle = kind === "volume" ? accent : ink;
      new Outlines(kind).add({ x: right - words - 12, z: y - 3, yaw: 0, solid: [7, 4, 0] }).draw(c, 1);
      right -= words + 32;
    }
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

  #drawDot(c: CanvasRenderingContext2D, marker: Marker, color: string, radius: number): [number, number] {
    const [x, y] = this.#place(marker);
    c.fillStyle = c.strokeStyle = color;
    c.lineWidth = 1.5;
    c.globalAlpha = marker.unsent ? UNSENT : 1;
    c.beginPath();
    c.arc(x, y, radius, 0, 2 * Math.PI);
    if (marker.unsent) c.stroke();
    else c.fill();
    if (marker.entity === this.#chosen || marker.owner === this.#chosen) {
      c.beginPath();
      c.arc(x, y, radius + 5, 0, 2 * Math.PI);
      c.stroke();
    }
    return [x, y];
  }
}
