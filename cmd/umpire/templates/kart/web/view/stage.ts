import { DirectionalLight, HemisphereLight, PerspectiveCamera, Scene, WebGLRenderer } from "three";
import { element } from "../dom";
import { buildStadium } from "./stadium";

const SLOW_FRAME = 1 / 25; // seconds; a screen held to 30 Hz is not slow

/** The renderer, the camera and the stadium, which outlast each room. */
export class Stage {
  readonly scene = new Scene();
  readonly camera = new PerspectiveCamera(60, 1, 0.5, 600);
  readonly #renderer = new WebGLRenderer({ canvas: element("scene"), antialias: true });
  #slowFor = 0; // seconds

  constructor() {
    const sun = new DirectionalLight(0xffe0c0, 2.2);
    sun.position.set(1, 3, 3); // over the camera's shoulder, so that the ball is bright from every side
    this.camera.add(sun, sun.target);
    this.scene.add(this.camera, new HemisphereLight(0xd8d0ff, 0x305848, 1.8), buildStadium());
    addEventListener("resize", () => this.#fitWindow());
    this.#fitWindow();
  }

  #fitWindow() {
    this.#renderer.setDrawingBufferSize(innerWidth, innerHeight, Math.min(devicePixelRatio, 2));
    this.camera.aspect = innerWidth / innerHeight;
    this.camera.zoom = Math.min(Math.sqrt(this.camera.aspect) * 0.9, 1); // an upright phone still sees to the sides
    this.camera.updateProjectionMatrix();
  }

  /** Draws a frame, and fewer pixels after each second of slow ones. */
  render(dt: number) {
    this.#slowFor = dt > SLOW_FRAME ? this.#slowFor + dt : 0;
    const ratio = this.#renderer.getPixelRatio();
    if (this.#slowFor > 1 && ratio > 0.5) {
      this.#slowFor = 0;
      this.#renderer.setPixelRatio(0.75 * ratio);
    }
    this.#renderer.render(this.scene, this.camera);
  }
}
