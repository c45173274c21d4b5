import { add, addScaled, cross, dot, length, normalize, scale, sub, type Vec3, vec3 } from "../math.ts";
import { type Body, reach, toLocal, touching, toWorld } from "./body.ts";

/** How a body `a` lies towards a body `b`. */
export interface Separation {
  /** Between the surfaces; negative when they overlap. */
  gap: number;
  /** From `b` towards `a`. */
  normal: Vec3;
  /** On `b`, from its centre. */
  point: Vec3;
}

const isLine = ({ half }: Body) => !half.x && !half.z;
const coordinates = (v: Vec3) => [v.x, v.y, v.z];
const flip = (x: number, bit: number) => (bit ? -x : x);
const excess = (x: number, limit: number) => (x > limit ? x - limit : x < -limit ? x + limit : 0);

/** The vector to `p` from the nearest point of an upright box at the origin. */
const outside = (p: Vec3, half: Vec3) => vec3(excess(p.x, half.x), excess(p.y, half.y), excess(p.z, half.z));

/** Measures `a` against `b`, with its centre at `offset` from that of `b`. */
export function separate(a: Body, b: Body, offset: Vec3): Separation {
  let [between, point] = isLine(a) || !isLine(b) ? nearestEdge(a, b, offset) : [vec3(Infinity), vec3()];
  if (!isLine(a)) {
    const [back, onA] = nearestEdge(b, a, scale(offset, -1));
    if (dot(back, back) < dot(between, between)) {
      between = scale(back, -1);
      point = add(add(offset, onA), back);
    }
  }
  const apart = length(between);
  const [distance, normal] = apart > touching ? [apart, normalize(between)] : shallowestAxis(a, b, offset);
  return { gap: distance - a.radius - b.radius, normal, point: addScaled(point, normal, b.radius) };
}

/** The shortest vector from the core of `b` to an edge of the core of `a`, and where on `b` it starts. */
function nearestEdge(a: Body, b: Body, offset: Vec3): [Vec3, Vec3] {
  const half = coordinates(a.half);
  let between = vec3(Infinity);
  let point = between;
  for (let edge = 0; edge < (isLine(a) ? 1 : 12); edge++) {
    const i = (edge + 1) % 3;
    const j = (edge + 2) % 3;
    const k = edge % 3;
    const middle = addScaled(addScaled(offset, a.axes[j], flip(half[j], edge & 1)), a.axes[k], flip(half[k], edge & 2));
    const p = nearestOnLine(toLocal(b, middle), toLocal(b, scale(a.axes[i], half[i])), b.half);
    const v = outside(p, b.half);
    if (dot(v, v) < dot(between, between)) {
      between = v;
      point = sub(p, v);
    }
  }
  return [toWorld(b, between), toWorld(b, point)];
}

/** The point `middle + t * arm`, for `t` from -1 to 1, that is nearest an upright box at the origin. */
function nearestOnLine(middle: Vec3, arm: Vec3, half: Vec3): Vec3 {
  const slope = (t: number) => dot(arm, outside(addScaled(middle, arm, t), half));
  let low = -1;
  let high = 1;
  let atLow = slope(low);
  let atHigh = slope(high);
  if (atLow >= 0) return sub(middle, arm);
  if (atHigh <= 0) return add(middle, arm);
  const [m, a, h] = [middle, arm, half].map(coordinates);
  for (let face = 0; face < 6; face++) {
    const i = face % 3;
    const t = (flip(h[i], face & 1) - m[i]) / a[i];
    if (t > low && t < high) {
      const s = slope(t);
      if (s < 0) [low, atLow] = [t, s];
      else [high, atHigh] = [t, s];
    }
  }
  return addScaled(middle, arm, low + ((high - low) * atLow) / (atLow - atHigh));
}

/** The gap and normal of the shortest way apart for cores that meet. */
function shallowestAxis(a: Body, b: Body, offset: Vec3): [number, Vec3] {
  let best: [number, Vec3] = [-Infinity, vec3()];
  b.axes.forEach((own, i) => {
    for (const axis of [own, a.axes[i], ...a.axes.map((other) => cross(own, other))]) {
      const normal = scale(normalize(axis), dot(axis, offset) < 0 ? -1 : 1);
      const gap = dot(normal, offset) - reach(a, normal) - reach(b, normal);
      if (length(axis) >= 1e-6 && gap > best[0]) best = [gap, normal];
    }
  });
  return best;
}
