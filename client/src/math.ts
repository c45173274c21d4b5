// Every helper returns a new value and uses only + - * / and sqrt, so that it rounds exactly as the Go side does.

/** A position or direction, in metres. Y is up. */
export interface Vec3 {
  x: number;
  y: number;
  z: number;
}

/** A rotation. `w` is the real part. */
export interface Quat {
  x: number;
  y: number;
  z: number;
  w: number;
}

export const vec3 = (x = 0, y = 0, z = 0): Vec3 => ({ x, y, z });

export const add = (a: Vec3, b: Vec3): Vec3 => vec3(a.x + b.x, a.y + b.y, a.z + b.z);

export const sub = (a: Vec3, b: Vec3): Vec3 => vec3(a.x - b.x, a.y - b.y, a.z - b.z);

export const scale = (v: Vec3, k: number): Vec3 => vec3(v.x * k, v.y * k, v.z * k);

/** `a + v * k`. */
export const addScaled = (a: Vec3, v: Vec3, k: number): Vec3 => vec3(a.x + v.x * k, a.y + v.y * k, a.z + v.z * k);

export const dot = (a: Vec3, b: Vec3): number => a.x * b.x + a.y * b.y + a.z * b.z;

export const cross = (a: Vec3, b: Vec3): Vec3 =>
  vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);

export const length = (v: Vec3): number => Math.sqrt(dot(v, v));

/** `v` at length 1. The zero vector stays zero. */
export function normalize(v: Vec3): Vec3 {
  const size = length(v) || 1;
  return vec3(v.x / size, v.y / size, v.z / size);
}

/** The point a fraction `t` of the way from `a` to `b`. */
export const lerp = (a: Vec3, b: Vec3, t: number): Vec3 => addScaled(a, sub(b, a), t);

/** The rotation `b` and then `a`. @internal */
export const product = (a: Quat, b: Quat): Quat => ({
  ...addScaled(addScaled(cross(a, b), b, a.w), a, b.w),
  w: a.w * b.w - dot(a, b),
});

/** The rotation a fraction `t` of the shorter way from `a` to `b`, at length 1. Zero counts as no rotation. */
export function nlerp(a: Quat, b: Quat, t: number): Quat {
  const k = dot(a, b) + a.w * b.w < 0 ? -t : t;
  const v = addScaled(scale(a, 1 - t), b, k);
  const w = a.w * (1 - t) + b.w * k;
  const size = Math.sqrt(dot(v, v) + w * w);
  return size ? { ...scale(v, 1 / size), w: w / size } : { ...v, w: 1 };
}
