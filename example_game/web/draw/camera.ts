import { DEPTH, type Vec3, WIDTH } from "../gen/paint.js";
import { LIFT, type Pen } from "./pen.ts";

/** Square metres in view, so that a large screen gives no advantage. A phone shows less, to keep it legible. */
const VIEW = 660;
const MIN_PIXELS_PER_METRE = 24;
/** Metres of the surroundings that may show past the arena's edge. */
const MARGIN = 2.6;
/** The height at which the pointer picks: between the floor and a painter's middle. */
const POINTER_HEIGHT = 0.5;

const calm = matchMedia("(prefers-reduced-motion: reduce)");

/** Follows the player, and maps between metres and the page's pixels. */
export class Camera {
  readonly pen: Pen;
  /** Metres of shake. It dies away. */
  shake = 0;
  #x = WIDTH / 2;
  #z = DEPTH / 2;
  #scale = 0;
  /** The middle of the canvas, whose corner is the page's. */
  #middle = { x: 0, y: 0 };

  constructor(canvas: HTMLCanvasElement) {
    this.pen = canvas.getContext("2d", { alpha: false }) as Pen;
  }

  /** The length of one of the page's pixels, in metres. */
  get pixel(): number {
    return 1 / this.#scale;
  }

  /** Moves toward a point, or with none to a view of the whole arena, and sets the pen to draw in metres. */
  follow(target: Vec3 | undefined, dt: number): void {
    const { canvas } = this.pen;
    const { clientWidth: width, clientHeight: height } = canvas;
    this.#middle = { x: width / 2, y: height / 2 };
    const whole = Math.min(width / (WIDTH + MARGIN), height / (DEPTH + 2 * MARGIN));
    const ease = 1 - Math.exp(-7 * dt);
    const near = Math.max(Math.sqrt((width * height) / VIEW), MIN_PIXELS_PER_METRE);
    this.#scale ||= whole;
    this.#scale += ((target ? near : whole) - this.#scale) * ease;

    const within = (at: number, size: number, pixels: number) => {
      const slack = Math.max(0, size / 2 + MARGIN - pixels / this.#scale / 2);
      return Math.min(Math.max(at, size / 2 - slack), size / 2 + slack);
    };
    this.#x += (within(target?.x ?? WIDTH / 2, WIDTH, width) - this.#x) * ease;
    this.#z += (within(target?.z ?? DEPTH / 2, DEPTH, height) - this.#z) * ease;
    this.shake *= calm.matches ? 0 : 1 - ease;

    const density = Math.min(devicePixelRatio, 2);
    const size = { width: Math.round(width * density), height: Math.round(height * density) };
    if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
    const jolt = () => (Math.random() - 0.5) * this.shake;
    const origin = this.toScreen({ x: jolt(), y: 0, z: jolt() });
    this.pen.setTransform(this.#scale * density, 0, 0, this.#scale * density, origin.x * density, origin.y * density);
    this.pen.lineJoin = this.pen.lineCap = "round";
  }

  toScreen({ x, y, z }: Vec3): { x: number; y: number } {
    return {
      x: (x - this.#x) * this.#scale + this.#middle.x,
      y: (z - y * LIFT - this.#z) * this.#scale + this.#middle.y,
    };
  }

  toWorld(x: number, y: number): Vec3 {
    const origin = this.toScreen({ x: 0, y: POINTER_HEIGHT, z: 0 });
    const scale = this.#scale || 1;
    return { x: (x - origin.x) / scale, y: POINTER_HEIGHT, z: (y - origin.y) / scale };
  }
}
