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
export declare const vec3: (x?: number, y?: number, z?: number) => Vec3;
export declare const add: (a: Vec3, b: Vec3) => Vec3;
export declare const sub: (a: Vec3, b: Vec3) => Vec3;
export declare const scale: (v: Vec3, k: number) => Vec3;
/** `a + v * k`. */
export declare const addScaled: (a: Vec3, v: Vec3, k: number) => Vec3;
export declare const dot: (a: Vec3, b: Vec3) => number;
export declare const cross: (a: Vec3, b: Vec3) => Vec3;
export declare const length: (v: Vec3) => number;
/** `v` at length 1. The zero vector stays zero. */
export declare function normalize(v: Vec3): Vec3;
/** The point a fraction `t` of the way from `a` to `b`. */
export declare const lerp: (a: Vec3, b: Vec3, t: number) => Vec3;
/** The rotation a fraction `t` of the shorter way from `a` to `b`, at length 1. Zero counts as no rotation. */
export declare function nlerp(a: Quat, b: Quat, t: number): Quat;
