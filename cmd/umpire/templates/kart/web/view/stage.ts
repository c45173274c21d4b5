import { DirectionalLight, HemisphereLight, PerspectiveCamera, Scene, WebGLRenderer } from "three";
import { element } from "../page";
import { loadArena } from "./arena";
import { Resolution } from "./resolution";
import { buildStadium } from "./stadium";

/** The renderer, the camera and the stadium, which outlast each room. */
export class Stage {
  readonly scene = new Scene();
  readonly camera = new PerspectiveCamera(60, 1, 0.5, 600);
  readonly #renderer = new WebGLRenderer({ canvas: element("scene"), antialias: true });
  readonly #resolution = new Resolution();

  constructor() {
    const sun = new DirectionalLight(0xffe0c0, 2.2);
    sun.position.set(1, 3, 3); // over the camera's shoulder, so that the ball is bright from every side
    this.camera.add(sun, sun.target);
    this.scene.add(this.camera, new HemisphereLight(0xd8d0ff, 0x305848, 1.8), buildStadium());
    loadArena().then((arena) => this.scene.add(arena));
    addEventListener("resize", () => this.#fitWindow());
    this.#fitWindow();
  }

  #fitWindow() {
    this.#renderer.setSize(innerWidth, innerHeight, false);
    this.camera.aspect = innerWidth / innerHeight;
    this.camera.zoom = Math.min(Math.sqrt(this.camera.aspect) * 0.9, 1); // an upright phone still sees to the sides
    this.camera.updateProjectionMatrix();
  }

  /** Draws a frame, with as many pixels as the machine keeps up with. */
  render(dt: number) {
    const ratio = this.#resolution.next(dt, Math.min(devicePixelRatio, 2));
    if (ratio !== this.#renderer.getPixelRatio()) this.#renderer.setPixelRatio(ratio);
    this.#renderer.render(this.scene, this.camera);
  }
}
