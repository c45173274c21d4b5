import {
  type BufferGeometry,
  Frustum,
  Matrix4,
  PerspectiveCamera,
  PlaneGeometry,
  Scene,
  Sphere,
  WebGLRenderer,
} from "three";
import type { Vec3 } from "../gen/horde.js";
import { element } from "../page";
import { Batch } from "./batch";
import { lighting } from "./light";
import * as materials from "./materials";
import { BLACK } from "./palette";

const SLOW_FRAME = 1 / 25; // seconds; a screen held to 30 Hz is not slow

const quad = new PlaneGeometry(2, 2);

/** The renderer, the camera, and the sprites that everything draws with. */
export class Stage {
  readonly scene = new Scene();
  readonly shadows = this.#add(new Batch(quad, materials.shadow, 6000));
  readonly rings = this.#add(new Batch(quad, materials.ring, 200));
  readonly beams = this.#add(new Batch(quad, materials.beam, 2000));
  readonly glows = this.#add(new Batch(quad, materials.glow, 10000));
  /** Metres. It dies away by itself. */
  shake = 0;

  readonly #renderer = new WebGLRenderer({ canvas: element("scene"), antialias: true });
  readonly #camera = new PerspectiveCamera(40, 1, 5, 200);
  readonly #frustum = new Frustum();
  readonly #bounds = new Sphere();
  #slowFor = 0; // seconds

  constructor() {
    addEventListener("resize", () => this.#fitWindow());
    this.#fitWindow();
  }

  #fitWindow() {
    this.#renderer.setDrawingBufferSize(innerWidth, innerHeight, Math.min(devicePixelRatio, 2));
    this.#camera.aspect = innerWidth / innerHeight;
    this.#camera.zoom = Math.min(this.#camera.aspect, 1);
    this.#camera.updateProjectionMatrix();
  }

  /** Draws fewer pixels after each second of slow frames. */
  #keepUp(dt: number) {
    this.#slowFor = dt > SLOW_FRAME ? this.#slowFor + dt : 0;
    const ratio = this.#renderer.getPixelRatio();
    if (this.#slowFor < 1 || ratio <= 0.5) return;
    this.#slowFor = 0;
    this.#renderer.setPixelRatio(0.75 * ratio);
  }

  #add(batch: Batch) {
    batch.renderOrder = this.scene.children.length;
    this.scene.add(batch);
    return batch;
  }

  /** Makes a batch for copies of a model. */
  models(model: BufferGeometry, capacity: number) {
    return this.#add(new Batch(model, materials.solid, capacity));
  }

  follow(at: Readonly<Vec3>, dt: number) {
    const focus = lighting.focus.value.lerp(at, 1 - Math.exp(-9 * dt));
    const jolt = () => this.shake * (Math.random() - 0.5);
    const camera = this.#camera;
    this.shake *= Math.exp(-8 * dt);
    camera.position.set(focus.x + jolt(), 23 + jolt(), focus.z + 23);
    camera.rotation.x = -0.8;
    camera.updateMatrixWorld();
    this.#frustum.setFromProjectionMatrix(
      new Matrix4().multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse),
    );
  }

  /** Whether something of that radius could be on the screen. */
  shows(at: Readonly<Vec3>, radius: number) {
    this.#bounds.center.copy(at);
    this.#bounds.radius = radius;
    return this.#frustum.intersectsSphere(this.#bounds);
  }

  /** Draws a shadow that leans away from the middle of the view, where the player's lantern is. */
  castShadow(at: Readonly<Vec3>, size: number) {
    const x = at.x - lighting.focus.value.x;
    const z = at.z - lighting.focus.value.z;
    const distance = Math.sqrt(x * x + z * z) + 0.01;
    const length = size * Math.min(distance / 6, 1.2);
    const middle = { x: at.x + (x / distance) * length, y: 0.03, z: at.z + (z / distance) * length };
    this.shadows.put(middle, size, BLACK, 0.6, Math.atan2(x, z), length);
  }

  render(dt: number) {
    this.#keepUp(dt);
    for (const child of this.scene.children) if (child instanceof Batch) child.flush();
    this.#renderer.render(this.scene, this.#camera);
  }
}

export const above = (at: Readonly<Vec3>, y: number): Vec3 => ({ x: at.x, y: at.y + y, z: at.z });
