// Every model is a few flat-shaded pieces. It faces +z, and stands on y = 0.
import {
  BufferAttribute,
  type BufferGeometry,
  ConeGeometry,
  CylinderGeometry,
  IcosahedronGeometry,
  OctahedronGeometry,
  TetrahedronGeometry,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { BLACK, type Rgb } from "./palette";

/** `glow` is how much of the tint it gives off, and `swing` how far its lowest points move in a stride. */
function piece(shape: BufferGeometry, paint: Rgb, glow = 0, swing = 0) {
  const flat = shape.index ? shape.toNonIndexed() : shape;
  flat.deleteAttribute("uv").computeVertexNormals();
  const points = flat.getAttribute("position");
  const each = (value: (y: number) => readonly number[]) =>
    new Float32Array(Array.from({ length: points.count }, (_, i) => value(points.getY(i))).flat());
  const paints = each(() => paint);
  const traits = each((y) => [glow, y < 0.15 ? swing : 0]);
  return flat
    .setAttribute("paint", new BufferAttribute(paints, 3))
    .setAttribute("traits", new BufferAttribute(traits, 2));
}

const gem = (x: number, y: number, z: number) => new OctahedronGeometry(1).scale(x, y, z);
const spike = (radius: number, length: number) =>
  new ConeGeometry(radius, length, 3, 1, true).translate(0, length / 2, 0);
const mirrored = (make: (side: number) => BufferGeometry[]) => [...make(1), ...make(-1)];

const SHELL: Rgb = [0.035, 0.028, 0.06];
const BONE: Rgb = [0.55, 0.5, 0.48];

function legs(angles: number[], thickness: number, reach: number) {
  return mirrored((side) =>
    angles.map((angle, i) => {
      const leg = spike(thickness, reach)
        .rotateZ(-2.2 * side)
        .translate(0.22 * side, 0.59 * reach, 0);
      return piece(leg.rotateY(angle * side), SHELL, 0, i % 2 ? 0.25 * side : -0.25 * side);
    }),
  );
}

const eyes = (size: number, apart: number, y: number, z: number) =>
  mirrored((side) => [piece(new TetrahedronGeometry(size).translate(apart * side, y, z), BLACK, 3)]);

/** By kind, as in swarm.go: crawler, skitter and brute. */
export const enemyModels = [
  [
    piece(gem(0.34, 0.28, 0.55).translate(0, 0.48, -0.05), SHELL, 0.012),
    ...eyes(0.11, 0.13, 0.6, 0.34),
    ...legs([-0.8, 0, 0.8], 0.09, 0.7),
  ],
  [
    piece(gem(0.18, 0.2, 0.6).translate(0, 0.4, 0), SHELL, 0.012),
    piece(spike(0.1, 0.7).rotateX(-0.7).translate(0, 0.4, -0.35), BLACK, 0.8),
    ...eyes(0.09, 0.09, 0.5, 0.4),
    ...legs([-0.7, 0.7], 0.06, 0.65),
  ],
  [
    piece(new IcosahedronGeometry(0.95).scale(1, 0.85, 1.15).translate(0, 1.2, 0), SHELL, 0.012),
    ...[-0.6, 0, 0.6].map((tilt) =>
      piece(
        spike(0.22, 0.9)
          .translate(0, 0.7, 0)
          .rotateX(tilt - 0.3)
          .translate(0, 1.2, 0),
        BLACK,
        0.7,
      ),
    ),
    ...mirrored((side) => [
      piece(
        spike(0.2, 1.2)
          .rotateX(1.1)
          .rotateY(0.3 * side)
          .translate(0.55 * side, 1.2, 0.6),
        BONE,
      ),
    ]),
    ...eyes(0.2, 0.28, 1.5, 0.95),
    ...legs([-0.8, 0, 0.8], 0.28, 1.7),
  ],
].map((pieces) => mergeGeometries(pieces));

const CLOTH: Rgb = [0.02, 0.02, 0.04];

export const heroModel = mergeGeometries([
  piece(new CylinderGeometry(0.2, 0.55, 1.25, 7).translate(0, 0.66, 0), CLOTH, 0.4, 0.1),
  piece(new IcosahedronGeometry(0.27).translate(0, 1.42, 0.03), BONE, 0.1),
  piece(new ConeGeometry(0.62, 0.16, 9).rotateX(-0.25).translate(0, 1.68, 0), CLOTH, 0.12),
  piece(new ConeGeometry(0.3, 0.8, 6).rotateX(-0.4).translate(0, 2, -0.14), CLOTH, 0.5),
  piece(new CylinderGeometry(0.04, 0.04, 2, 4).translate(0.6, 1.2, 0.3), BONE),
  piece(gem(0.17, 0.26, 0.17).translate(0.6, 2.3, 0.3), BLACK, 8),
]);

export const gemModel = piece(gem(0.6, 1, 0.6), BLACK, 1.4);

const ROCK: Rgb = [0.24, 0.27, 0.33];

export const stoneModel = mergeGeometries([
  piece(new CylinderGeometry(0.95, 1.15, 0.5, 6).translate(0, 0.25, 0), ROCK),
  piece(new CylinderGeometry(0.5, 0.85, 2.2, 5).translate(0, 1.6, 0), ROCK),
  piece(new CylinderGeometry(0.66, 0.69, 0.12, 5, 1, true).translate(0, 1.9, 0), BLACK, 1.2),
  piece(gem(0.3, 0.6, 0.3).translate(0, 3.5, 0), BLACK, 1.3),
]);

export const tuftModel = mergeGeometries(
  [0, 1, 2, 3, 4].map((i) =>
    piece(
      spike(0.05, 0.5 + 0.1 * i)
        .rotateZ(0.7 - 0.13 * i)
        .translate(-0.08, 0, 0)
        .rotateY(2.4 * i),
      [0.1, 0.26, 0.17],
    ),
  ),
);
