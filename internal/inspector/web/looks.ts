// How the map draws each kind of collider. The level's and the room's own look alike.
import type { Shape } from "./api.ts";

export type Kind = "wall" | "screen" | "clear" | "smoke" | "floor" | "volume";

/** The opacities of a kind's inside and outline, the outline's dashes in pixels, and its name in the legend. */
export const LOOKS: Record<Kind, { fill: number; line: number; dash: number[]; name: string }> = {
  wall: { fill: 0.12, line: 0.5, dash: [], name: "Solid" },
  screen: { fill: 0.7, line: 0.9, dash: [], name: "Blocks their sight" },
  clear: { fill: 0, line: 0.8, dash: [2, 2], name: "See-through" },
  smoke: { fill: 0.32, line: 0, dash: [], name: "Blocks only sight" },
  floor: { fill: 0.06, line: 1, dash: [], name: "One-way floor" },
  volume: { fill: 0.1, line: 0.9, dash: [6, 3], name: "Volume" },
};

/** Which walls stand out: none, those at the height of a player's eye, or in a 2D room all. */
export type Sight = { height?: number | undefined } | undefined;

export function kindOf({ kind, span }: Shape, sight: Sight): Kind {
  if (kind) return kind;
  const height = sight?.height;
  return sight && (!span || (height !== undefined && span[0] <= height && height <= span[1])) ? "screen" : "wall";
}

/** Shapes of one kind, in the room's units. */
export class Outlines {
  readonly #insides = new Path2D();
  /** A one-way floor has only the side that holds a body up. */
  readonly #tops = new Path2D();

  readonly kind: Kind;

  constructor(kind: Kind) {
    this.kind = kind;
  }

  add({ x, z, yaw, solid: [across, along, radius] = [0, 0, 0] }: Shape): this {
    const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)];
    const place = { a: cos, b: -sin, c: sin, d: cos, e: x, f: z };
    const outline = new Path2D();
    outline.roundRect(-across - radius, -along - radius, 2 * (across + radius), 2 * (along + radius), radius);
    this.#insides.addPath(outline, place);
    if (this.kind !== "floor") return this;
    // The top is the side that faces most nearly up the screen.
    const top = new Path2D();
    const sideways = Math.abs(sin) > Math.abs(cos);
    const offset = sideways ? Math.sign(sin) * (across + radius) : -Math.sign(cos) * (along + radius);
    top.moveTo(sideways ? offset : -across, sideways ? -along : offset);
    top.lineTo(sideways ? offset : across, sideways ? along : offset);
    this.#tops.addPath(top, place);
    return this;
  }

  /** Draws in the context's colour. The context is in the room's units, of `scale` pixels each. */
  draw(c: CanvasRenderingContext2D, scale: number, { opacity = 1, chosen = false } = {}): void {
    const { fill, line, dash } = LOOKS[this.kind];
    const floor = this.kind === "floor" && !chosen;
    c.save();
    c.globalAlpha = fill * opacity;
    c.fill(this.#insides);
    c.globalAlpha = chosen ? 1 : line * opacity;
    c.lineWidth = (chosen ? 2.5 : floor ? 2 : 1) / scale;
    c.setLineDash(dash.map((pixels) => pixels / scale));
    c.stroke(floor ? this.#tops : this.#insides);
    c.restore();
  }
}
