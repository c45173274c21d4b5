import type { Plan, Shape } from "./api.ts";
import { type Kind, kindOf, Outlines, type Sight } from "./looks.ts";

/** An upright rectangle on the map, in the room's units. */
export interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

export function boxOf({ x, z, solid: [across, along, radius] = [0, 0, 0], yaw }: Shape): Box {
  const [cos, sin] = [Math.abs(Math.cos(yaw)), Math.abs(Math.sin(yaw))];
  const [width, depth] = [across * cos + along * sin + radius, across * sin + along * cos + radius];
  return { left: x - width, right: x + width, top: z - depth, bottom: z + depth };
}

export const union = (a: Box | undefined, b: Box): Box => ({
  left: Math.min(a?.left ?? b.left, b.left),
  right: Math.max(a?.right ?? b.right, b.right),
  top: Math.min(a?.top ?? b.top, b.top),
  bottom: Math.max(a?.bottom ?? b.bottom, b.bottom),
});

/** A room's level, made ready to draw. */
export class Scenery {
  /** Around all of it, unless it is empty. */
  readonly box: Box | undefined;
  readonly omitted: number;
  readonly #shapes: Shape[];
  /** The shapes by kind, and the sight that they were sorted for. */
  #sorted: { sight: string; kinds: Map<Kind, Outlines> } | undefined;
  readonly #relief: { picture: HTMLCanvasElement; box: Box } | undefined;

  constructor({ shapes, omitted, relief }: Plan) {
    this.omitted = omitted;
    this.#shapes = shapes;
    for (const shape of shapes) {
      this.box = union(this.box, boxOf(shape));
    }
    if (!relief) return;
    const { left, top, pixel, width, height } = relief;
    const image = new ImageData(width, height);
    const ink = atob(relief.ink);
    for (let i = 0; i < ink.length; i++) image.data[4 * i + 3] = ink.charCodeAt(i);
    const picture = Object.assign(document.createElement("canvas"), { width, height });
    picture.getContext("2d")?.putImageData(image, 0, 0);
    this.#relief = { picture, box: { left, top, right: left + width * pixel, bottom: top + height * pixel } };
    this.box = union(this.box, this.#relief.box);
  }

  outlines(sight: Sight): Map<Kind, Outlines> {
    const key = JSON.stringify(sight ?? null);
    if (this.#sorted?.sight === key) return this.#sorted.kinds;
    const kinds = new Map<Kind, Outlines>();
    for (const shape of this.#shapes) {
      const kind = kindOf(shape, sight);
      kinds.set(kind, (kinds.get(kind) ?? new Outlines(kind)).add(shape));
    }
    this.#sorted = { sight: key, kinds };
    return kinds;
  }

  /** Draws it in the context's colour, on a canvas that is still blank. The context is in the room's units, of `scale` pixels each. */
  draw(c: CanvasRenderingContext2D, scale: number, sight: Sight): void {
    if (this.#relief) {
      const { left, top, right, bottom } = this.#relief.box;
      c.imageSmoothingQuality = "high"; // Or shrinking it would drop walls, which are one pixel wide.
      c.drawImage(this.#relief.picture, left, top, right - left, bottom - top);
      c.globalCompositeOperation = "source-atop"; // The picture has no colour of its own, so that it suits either theme.
      c.fillRect(left, top, right - left, bottom - top);
      c.globalCompositeOperation = "source-over";
    }
    for (const outlines of this.outlines(sight).values()) outlines.draw(c, scale);
  }
}
