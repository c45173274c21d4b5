import type { Keys, Runner } from "./gen/horde.js";
import { element, onPress } from "./page";
import { watchStick } from "./stick";

const STICK_REACH = 40; // pixels of drag for full speed

/** Whether a key belongs to a control that has the focus, which Tab can give it, rather than to the game. */
const pressesButton = (event: KeyboardEvent) => event.code === "Space" && event.target !== document.body;

const held = new Set<string>();
addEventListener("keydown", (event) => pressesButton(event) || held.add(event.code));
addEventListener("keyup", (event) => held.delete(event.code));
addEventListener("blur", () => held.clear());

const readStick = watchStick(element("scene"), STICK_REACH);

type Action = (event: Event) => void;

export function onKey(code: string, action: Action) {
  addEventListener(
    "keydown",
    (event) => event.code === code && !event.repeat && !pressesButton(event) && action(event),
  );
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
  const stick = readStick();
  return {
    x: stick?.x ?? pressed("KeyD", "ArrowRight") - pressed("KeyA", "ArrowLeft"),
    z: stick?.y ?? pressed("KeyS", "ArrowDown") - pressed("KeyW", "ArrowUp"),
    dash,
  };
}
