import { element } from "./common";
import type { Keys, Runner } from "./move";

const STICK_REACH = 40; // pixels of drag for full speed

const held = new Set<string>();
addEventListener("keydown", (event) => held.add(event.code));
addEventListener("keyup", (event) => held.delete(event.code));
addEventListener("blur", () => held.clear());

let stick: { fromX: number; fromY: number; x: number; z: number } | undefined;
const scene = element("scene");
scene.addEventListener("pointerdown", (event) => {
  scene.setPointerCapture(event.pointerId);
  stick = { fromX: event.x, fromY: event.y, x: 0, z: 0 };
});
scene.addEventListener("pointermove", (event) => {
  if (!stick) return;
  stick.x = (event.x - stick.fromX) / STICK_REACH;
  stick.z = (event.y - stick.fromY) / STICK_REACH;
});
scene.addEventListener("lostpointercapture", () => (stick = undefined));

export function onKey(code: string, action: () => void) {
  addEventListener("keydown", (event) => event.code === code && !event.repeat && action());
}

/** Acts on a touch, even while another finger steers, and leaves the focus alone so that Space stays the dash. */
export function onTouch(button: HTMLElement, action: () => void) {
  button.addEventListener("pointerdown", action);
  button.addEventListener("mousedown", (event) => event.preventDefault());
}

// A tap may be shorter than a frame, so it is kept for the next step.
let dashTapped = false;
onKey("Space", () => (dashTapped = true));
onTouch(element("dash"), () => (dashTapped = true));

const pressed = (...codes: string[]) => Number(codes.some((code) => held.has(code)));

/** What the player wants in this step. */
export function readKeys(runner: Readonly<Runner>): Keys {
  const dash = runner.recharge === 0 && (dashTapped || held.has("Space"));
  dashTapped = false;
  return {
    x: stick?.x ?? pressed("KeyD", "ArrowRight") - pressed("KeyA", "ArrowLeft"),
    z: stick?.z ?? pressed("KeyS", "ArrowDown") - pressed("KeyW", "ArrowUp"),
    dash,
  };
}
