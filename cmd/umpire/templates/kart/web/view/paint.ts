import { BufferAttribute, type BufferGeometry, CanvasTexture, Color, SRGBColorSpace } from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

/** As in style.css. Team 1 is first. */
export const TEAM_COLORS = ["#2aa8ff", "#ff7a29"];
export const GOLD = "#ffd84a";

/** Makes a texture by drawing it. */
export function drawTexture(width: number, height: number, draw: (pen: CanvasRenderingContext2D) => void) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  draw(canvas.getContext("2d") as CanvasRenderingContext2D);
  const texture = new CanvasTexture(canvas);
  texture.colorSpace = SRGBColorSpace;
  return texture;
}

/** Joins shapes of one colour each into a model that takes a single draw. */
export function assemble(parts: [color: string, shape: BufferGeometry][]): BufferGeometry {
  return mergeGeometries(
    parts.map(([color, indexed]) => {
      const shape = indexed.index ? indexed.toNonIndexed() : indexed;
      const rgb = new Color(color).toArray();
      const colors = new Float32Array(3 * shape.attributes.position.count).map((_, i) => rgb[i % 3]);
      return shape.setAttribute("color", new BufferAttribute(colors, 3));
    }),
  );
}
