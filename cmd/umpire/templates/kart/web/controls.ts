import type { Input } from "./gen/match.js";
import { element } from "./page";
import { watchStick } from "./stick";

const STICK_REACH = 50; // pixels of drag for a full turn
const DEAD_ZONE = 0.15; // of a gamepad's stick, which seldom rests at 0
/** Buttons of the standard gamepad. */
const PAD = { a: 0, b: 1, x: 2, leftTrigger: 6, rightTrigger: 7, start: 9 };

const clamp = (x: number) => Math.max(-1, Math.min(x, 1));

/** The codes of the keys, and the ids of the buttons on the screen, that are down. */
const held = new Set<string>();
/** When each last went down. A tap may be shorter than a frame, and still counts for one tick. */
const tapped = new Map<string, number>();

function press(code: string) {
  held.add(code);
  tapped.set(code, performance.now());
}

const down = (...codes: string[]) =>
  Number(codes.some((code) => held.has(code) || performance.now() - (tapped.get(code) ?? -Infinity) < 250));

addEventListener("keydown", (event) => event.repeat || press(event.code));
addEventListener("keyup", (event) => held.delete(event.code));
addEventListener("blur", () => held.clear());

for (const id of ["jump", "boost"]) {
  const button = element(id);
  button.addEventListener("pointerdown", (event) => {
    button.setPointerCapture(event.pointerId);
    press(id);
  });
  button.addEventListener("lostpointercapture", () => held.delete(id));
  button.addEventListener("contextmenu", (event) => event.preventDefault()); // a long press
}

// The first finger down drives until it lifts: forwards, or backwards if it is pulled well down.
const readStick = watchStick(element("scene"), STICK_REACH, element("stick"));

/** Some browsers have no gamepads on plain HTTP. */
const gamepad = () => navigator.getGamepads?.().find((pad) => pad?.mapping === "standard");

let confirming = true; // so that a button held from before does nothing

/** Whether A or Start has gone down since the last call. */
export function gamepadConfirms(): boolean {
  const [before, buttons] = [confirming, gamepad()?.buttons];
  confirming = !!(buttons?.[PAD.a].pressed || buttons?.[PAD.start].pressed);
  return confirming && !before;
}

/** What the player wants in this tick, from keys, gamepad and touch together. */
export function readControls(): Input {
  const [pad, stick] = [gamepad(), readStick()];
  const button = (index: number) => pad?.buttons[index].value ?? 0;
  const tilt = pad?.axes[0] ?? 0;
  const padSteer = (Math.sign(tilt) * Math.max(Math.abs(tilt) - DEAD_ZONE, 0)) / (1 - DEAD_ZONE);
  const padThrottle = button(PAD.rightTrigger) - button(PAD.leftTrigger);
  const touchThrottle = stick ? (stick.y > 0.8 ? -1 : 1) : 0;
  const input = {
    throttle: clamp(down("KeyW", "ArrowUp") - down("KeyS", "ArrowDown") + padThrottle + touchThrottle),
    steer: clamp(down("KeyD", "ArrowRight") - down("KeyA", "ArrowLeft") + padSteer + (stick?.x ?? 0)),
    boost: down("ShiftLeft", "ShiftRight", "boost") + button(PAD.b) + button(PAD.x) > 0,
    jump: down("Space", "jump") + button(PAD.a) > 0,
  };
  tapped.clear();
  return input;
}
