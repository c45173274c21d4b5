import {
  type BufferGeometry,
  DynamicDrawUsage,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  type Material,
  Mesh,
} from "three";
import type { Vec3 } from "../gen/horde.js";
import type { Rgb } from "./palette";

const STRIDE = 11;

/** What a batch's vertex shader is given for each copy. */
export const INSTANCE_GLSL = /* glsl */ `
  attribute vec4 place; // x, y, z, size
  attribute vec4 tint;  // r, g, b, strength
  attribute vec3 pose;  // yaw, and two numbers that are the material's to read

  vec3 turned(vec3 v) {
    float s = sin(pose.x), c = cos(pose.x);
    return vec3(c * v.x + s * v.z, v.y, c * v.z - s * v.x);
  }
`;

/** Draws many copies of a shape in one call. Put them afresh in each frame; those past the capacity are left out. */
export class Batch extends Mesh<InstancedBufferGeometry> {
  readonly #buffer: InstancedInterleavedBuffer;
  #added = 0;

  constructor(shape: BufferGeometry, material: Material, capacity: number) {
    super(new InstancedBufferGeometry(), material);
    this.frustumCulled = false;
    this.#buffer = new InstancedInterleavedBuffer(new Float32Array(capacity * STRIDE), STRIDE);
    this.#buffer.setUsage(DynamicDrawUsage);
    this.geometry.setIndex(shape.index);
    this.geometry.attributes = {
      ...shape.attributes,
      place: new InterleavedBufferAttribute(this.#buffer, 4, 0),
      tint: new InterleavedBufferAttribute(this.#buffer, 4, 4),
      pose: new InterleavedBufferAttribute(this.#buffer, 3, 8),
    };
  }

  put(at: Readonly<Vec3>, size: number, tint: Rgb, strength = 1, yaw = 0, a = 0, b = 0) {
    if (this.#added === this.#buffer.count) return;
    const data = this.#buffer.array;
    let i = this.#added++ * STRIDE;
    data[i++] = at.x;
    data[i++] = at.y;
    data[i++] = at.z;
    data[i++] = size;
    data[i++] = tint[0];
    data[i++] = tint[1];
    data[i++] = tint[2];
    data[i++] = strength;
    data[i++] = yaw;
    data[i++] = a;
    data[i] = b;
  }

  /** Hands what was put since the last flush to the GPU. */
  flush() {
    this.visible = this.#added > 0;
    this.geometry.instanceCount = this.#added;
    if (this.visible) {
      this.#buffer.addUpdateRange(0, this.#added * STRIDE);
      this.#buffer.needsUpdate = true;
    }
    this.#added = 0;
  }
}
