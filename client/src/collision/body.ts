// This folder mirrors Go's collision package operation for operation. Change both, or the shared vectors fail.
import { addScaled, cross, dot, type Quat, scale, type Vec3, vec3 } from "../math.ts";
import type { Collider } from "./shape.ts";

/** Metres of overlap that still count as contact, and half the thinnest solid's thickness. */
export const touching = 1e-6;

/** A collider made ready for queries. */
export interface Body {
  centre: Vec3;
  rotation: Quat;
  axes: Vec3[];
  half: Vec3;
  radius: number;
  /** Half the size of a padded upright box around it. */
  extent: Vec3;
  oneWay?: number | undefined;
  blocks?: number | undefined;
}

const unrotated = [vec3(1), vec3(0, 1), vec3(0, 0, 1)];

export const largest = (v: Vec3): number => Math.max(Math.abs(v.x), Math.abs(v.y), Math.abs(v.z));

/** Returns nothing for a collider that touches nothing. A ray's point has a `least` thickness of zero. */
export function newBody(collider: Collider, least = touching): Body | undefined {
  const { position, shape, rotation: q = { ...vec3(), w: 1 } } = collider;
  const { half } = shape;
  const thinnest = Math.min(half.x, half.y, half.z);
  const size = Math.max(largest(position), largest(half), shape.radius, largest(q), Math.abs(q.w));
  if (!(Math.min(thinnest, shape.radius) >= 0 && size <= 1e9)) return undefined;
  // A sheet needs an inside, or nothing could tell its two faces apart.
  const radius = thinnest + shape.radius < least ? least : shape.radius;
  const turn = dot(q, q);
  const axes =
    turn > 1e-100
      ? unrotated.map((axis) => addScaled(axis, cross(q, addScaled(cross(q, axis), axis, q.w)), 2 / (turn + q.w * q.w)))
      : unrotated;
  const body = {
    centre: { ...position },
    rotation: { ...scale(q, 1), w: q.w },
    axes,
    half: { ...half },
    radius,
    extent: half,
    oneWay: collider.oneWay,
    blocks: collider.blocks,
  };
  body.extent = vec3(...unrotated.map((axis) => reach(body, axis) + (radius + 1e-3)));
  return body;
}

export const toLocal = ({ axes }: Body, v: Vec3): Vec3 => vec3(dot(v, axes[0]), dot(v, axes[1]), dot(v, axes[2]));

export const toWorld = ({ axes }: Body, v: Vec3): Vec3 =>
  addScaled(addScaled(scale(axes[0], v.x), axes[1], v.y), axes[2], v.z);

/** How far the core extends from the centre along a direction of length 1. */
export function reach(body: Body, direction: Vec3): number {
  const { x, y, z } = toLocal(body, direction);
  return dot(vec3(Math.abs(x), Math.abs(y), Math.abs(z)), body.half);
}

/** Whether the bounds of `a` could meet those of `b` at some point of a motion, and `b` blocks one of some layers. */
export function near(a: Body, b: Body, motion: Vec3, layers: number): boolean {
  const spans = (offset: number, by: number, size: number) =>
    offset + Math.min(by, 0) <= size && offset + Math.max(by, 0) >= -size;
  return (
    spans(a.centre.x - b.centre.x, motion.x, a.extent.x + b.extent.x) &&
    spans(a.centre.z - b.centre.z, motion.z, a.extent.z + b.extent.z) &&
    spans(a.centre.y - b.centre.y, motion.y, a.extent.y + b.extent.y) &&
    ((b.blocks || 255) & (layers || 255)) > 0
  );
}
