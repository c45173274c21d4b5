import type { Plan, Shape } from "./api.ts";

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
  readonly #outlines = new Path2D();
  readonly #relief: { picture: HTMLCanvasElement; box: Box } | undefined;

  constructor({ shapes, omitted, relief }: Plan) {
    this.omitted = omitted;
    for (const shape of shapes) {
      const [across, along, radius] = shape.solid ?? [0, 0, 0];
      const [cos, sin] = [Math.cos(shape.yaw), Math.sin(shape.yaw)];
      const outline = new Path2D();
      outline.roundRect(-across - radius, -along - radius, 2 * (across + radius), 2 * (along + radius), radius);
      this.#outlines.addPath(outline, { a: cos, b: -sin, c: sin, d: cos, e: shape.x, f: shape.z });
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

  /** Draws it in the context's colour, on a canvas that is still blank. The context is in the room's units, of `scale` pixels each. */
  draw(c: CanvasRenderingContext2D, scale: number): void {
    if (this.#relief) {
      const { left, top, right, bottom } = this.#relief.box;
      c.imageSmoothingQuality = "high"; // Or shrinking it would drop walls, which are one pixel wide.
      c.drawImage(this.#relief.picture, left, top, right - left, bottom - top);
      c.globalCompositeOperation = "source-atop"; // The picture has no colour of its own, so that it suits either theme.
      c.fillRect(left, top, right - left, bottom - top);
      c.globalCompositeOperation = "source-over";
    }
    c.globalAlpha = 0.12;
    c.fill(this.#outlines);
    c.globalAlpha = 0.5;
    c.lineWidth = 1 / scale;
    c.stroke(this.#outlines);
  }
}
