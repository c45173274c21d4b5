import { element } from "./common";
import type { Keys, Runner } from "./gen/horde.js";

const STICK_REACH = 40; // pixels of drag for full speed

/** Whether a key belongs to a control that has the focus, which Tab can give it, rather than to the game. */
const pressesButton = (event: KeyboardEvent) => event.code === "Space" && event.target !== document.body;

const held = new Set<string>();
addEventListener("keydown", (event) => pressesButton(event) || held.add(event.code));
addEventListener("keyup", (event) => held.delete(event.code));
addEventListener("blur", () => held.clear());

// The first pointer down steers until it lifts, whatever the others do.
let stick: { pointer: number; fromX: number; fromY: number; x: number; z: number } | undefined;
const scene = element("scene");
scene.addEventListener("pointerdown", (event) => {
  if (stick || event.button !== 0) return;
  scene.setPointerCapture(event.pointerId);
  stick = { pointer: event.pointerId, fromX: event.x, fromY: event.y, x: 0, z: 0 };
});
scene.addEventListener("pointermove", (event) => {
  if (event.pointerId !== stick?.pointer) return;
  stick.x = (event.x - stick.fromX) / STICK_REACH;
  stick.z = (event.y - stick.fromY) / STICK_REACH;
});
scene.addEventListener("lostpointercapture", (event) => {
  if (event.pointerId === stick?.pointer) stick = undefined;
});

type Action = (event: Event) => void;

export function onKey(code: string, action: Action) {
  addEventListener(
    "keydown",
    (event) => event.code === code && !event.repeat && !pressesButton(event) && action(event),
  );
}

/**
 * Acts when a button is pressed in any way. A finger makes no click while another steers, so pointers act as they go down.
 * They leave the focus alone, so that Space stays the dash.
 */
export function onPress(button: HTMLElement, action: Action) {
  button.addEventListener("pointerdown", (event) => event.button === 0 && action(event));
  button.addEventListener("mousedown", (event) => event.preventDefault());
  button.addEventListener("click", (event) => event.detail === 0 && action(event)); // by a key or a screen reader
}

// A tap may be shorter than a frame, so it is kept for the next step.
let dashTapped = false;
onKey("Space", () => (dashTapped = true));
onPress(element("dash"), () => (dashTapped = true));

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
