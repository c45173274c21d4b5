import type { Camera } from "./draw/camera.ts";
import type { CharacterInput, Vec3 } from "./gen/paint.js";
import { Stick } from "./stick.ts";
import { element } from "./ui/dom.ts";

// By position on the keyboard, so that the same fingers work on any layout.
const LEFT = ["KeyA", "ArrowLeft"];
const RIGHT = ["KeyD", "ArrowRight"];
const UP = ["KeyW", "ArrowUp"];
const DOWN = ["KeyS", "ArrowDown"];
const JUMP = "Space";
const KEYS = new Set([...LEFT, ...RIGHT, ...UP, ...DOWN, JUMP]);

/** Milliseconds for which a tap of jump counts, so that one just before landing is not lost. */
const JUMP_MEMORY = 120;
/** Metres that the aiming stick reaches at full tilt. */
const STICK_REACH = 9;
/** The left button's bit in `buttons`. */
const PRIMARY = 1;

const isTyping = (event: Event) => event.target instanceof HTMLInputElement && event.target.type === "text";

/** Turns keys, the mouse and touches into what the player wants to do. */
export class Input {
  readonly #camera: Camera;
  readonly #held = new Set<string>();
  readonly #moveStick = new Stick(element("move-stick"));
  readonly #aimStick = new Stick(element("aim-stick"));
  #mouse: { x: number; y: number } | undefined;
  #mouseDown = false;
  #clicked = false;
  #jumpUntil = 0;

  constructor(canvas: HTMLCanvasElement, camera: Camera) {
    this.#camera = camera;
    const jump = () => {
      this.#jumpUntil = performance.now() + JUMP_MEMORY;
    };
    const release = () => {
      this.#held.clear();
      this.#mouseDown = false;
    };

    addEventListener("keydown", (event) => {
      if (!KEYS.has(event.code) || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
      // Space belongs to a control that was reached with Tab. One that was clicked gives up the focus.
      if (event.code === JUMP && event.target !== document.body) return;
      event.preventDefault();
      this.#held.add(event.code);
      if (event.code === JUMP) jump();
    });
    addEventListener("keyup", (event) => this.#held.delete(event.code));
    addEventListener("click", (event) => event.detail && (event.target as Element).closest("button")?.blur());
    addEventListener("blur", release);
    addEventListener("focusin", (event) => isTyping(event) && release());

    // A mouse's second button makes no pointerdown or pointerup, only a pointermove, so each event's `buttons` decides.
    for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel"] as const) {
      addEventListener(type, (event) => {
        if (event.pointerType === "touch") return;
        this.#mouse = { x: event.clientX, y: event.clientY };
        if (!(event.buttons & PRIMARY)) this.#mouseDown = false;
        else if (event.button === 0 && event.target === canvas) this.#mouseDown = this.#clicked = true;
      });
    }
    canvas.addEventListener("pointerdown", (event) => {
      if (event.pointerType !== "touch") return;
      this.#mouse = undefined;
      (document.activeElement as HTMLElement | null)?.blur(); // which puts the phone's keyboard away
      (event.clientX < canvas.clientWidth / 2 ? this.#moveStick : this.#aimStick).grab(event);
    });
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    element("jump").addEventListener("pointerdown", jump);
  }

  get move(): CharacterInput {
    const axis = (less: string[], more: string[]) =>
      Number(more.some((key) => this.#held.has(key))) - Number(less.some((key) => this.#held.has(key)));
    const x = axis(LEFT, RIGHT) + this.#moveStick.x;
    const z = axis(UP, DOWN) + this.#moveStick.y;
    const length = Math.max(1, Math.hypot(x, z));
    return { x: x / length, z: z / length, jump: this.#held.has(JUMP) || performance.now() < this.#jumpUntil };
  }

  /** Reports whether the trigger is down, or was at any time since the last call. */
  takeTrigger(): boolean {
    const pulled = this.#mouseDown || this.#clicked || Math.hypot(this.#aimStick.x, this.#aimStick.y) > 0.2;
    this.#clicked = false;
    return pulled;
  }

  /** The way from the feet to what is aimed at, along the ground, or undefined if nothing is. */
  aim(feet: Vec3): Vec3 | undefined {
    if (this.#mouse) {
      const { x, z } = this.#camera.toWorld(this.#mouse.x, this.#mouse.y);
      return { x: x - feet.x, y: 0, z: z - feet.z };
    }
    const stick = [this.#aimStick, this.#moveStick].find(({ x, y }) => x || y);
    return stick && { x: stick.x * STICK_REACH, y: 0, z: stick.y * STICK_REACH };
  }
}
