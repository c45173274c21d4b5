import type { Room, Vec3 } from "../gen/horde.js";
import { lighting } from "./light";
import { BLACK, FIRE, LIGHTNING, type Rgb } from "./palette";
import { above, type Stage } from "./stage";

const MOST_EFFECTS = 3000; // also bounds what piles up while a hidden tab draws nothing

const spread = (width: number) => width * (Math.random() - 0.5);

/** What is only for show, and passes. */
export class Effects {
  readonly #stage: Stage;
  #running: { until: number; life: number; draw: (left: number) => void }[] = [];

  constructor(room: Room, stage: Stage) {
    this.#stage = stage;
    room.onEvent("blasted", ({ at, radius }) => this.#blast(at, radius));
    room.onEvent("arced", (path, hero) => {
      let from = above(hero.position, 1.1);
      for (const [x, z] of path) {
        const to = { x, y: 1.1, z };
        this.#bolt(from, to);
        from = to;
      }
    });
  }

  /** Calls draw in each frame of a life in seconds, with the part of it that is left. */
  #start(life: number, draw: (left: number) => void) {
    if (this.#running.length < MOST_EFFECTS) this.#running.push({ until: performance.now() / 1000 + life, life, draw });
  }

  draw() {
    const now = performance.now() / 1000;
    lighting.flash.value.w = 0;
    this.#running = this.#running.filter(({ until }) => until > now);
    for (const { until, life, draw } of this.#running) draw((until - now) / life);
  }

  burst(from: Vec3, color: Rgb, sparks: number) {
    const { glows } = this.#stage;
    const flights = Array.from({ length: sparks }, () => ({ x: spread(4), y: 2 * Math.random(), z: spread(4) }));
    this.#start(0.6, (left) => {
      const gone = 1 - left * left;
      glows.put(from, 1.5 * left, color, 1.3 * left * left);
      for (const { x, y, z } of flights) {
        glows.put(
          { x: from.x + x * gone, y: from.y + y * gone, z: from.z + z * gone },
          0.1 + 0.16 * left,
          color,
          3 * left,
        );
      }
    });
  }

  scorch(at: Readonly<Vec3>, size: number) {
    const mark = above(at, 0.02);
    this.#start(4, (left) => this.#stage.shadows.put(mark, size, BLACK, 0.45 * left));
  }

  #bolt(from: Vec3, to: Vec3) {
    const { beams, glows } = this.#stage;
    const kinks = Math.ceil(Math.hypot(to.x - from.x, to.z - from.z) / 0.9);
    const points = Array.from({ length: kinks + 1 }, (_, i) => {
      const jitter = i % kinks ? 0.9 : 0;
      const along = (axis: "x" | "z") => from[axis] + ((to[axis] - from[axis]) * i) / (kinks || 1) + spread(jitter);
      return { x: along("x"), z: along("z") };
    });
    this.#start(0.3, (left) => {
      glows.put(to, 1.5, LIGHTNING, 1.2 * left);
      for (let i = 0; i < kinks; i++) {
        const [a, b] = [points[i], points[i + 1]];
        const middle = { x: (a.x + b.x) / 2, y: to.y, z: (a.z + b.z) / 2 };
        const length = Math.hypot(b.x - a.x, b.z - a.z);
        beams.put(middle, 0.35, LIGHTNING, 2.6 * left, Math.atan2(b.x - a.x, b.z - a.z), 0.62 * length - 0.35);
      }
    });
  }

  #blast(at: Vec3, radius: number) {
    if (this.#stage.shows(at, radius)) this.#stage.shake = 0.7;
    this.#start(0.6, (left) => {
      const reached = radius * (1 - left ** 4);
      this.#stage.rings.put(above(at, 0.4), reached, FIRE, 2.2 * left);
      this.#stage.rings.put(above(at, 0.9), 0.8 * reached, FIRE, 0.5 * left);
      lighting.flash.value.set(at.x, 5, at.z, 1.1 * left * left);
    });
  }
}
