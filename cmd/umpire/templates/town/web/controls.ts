import { element } from "./page";
import { type Tilt, watchStick } from "./stick";

const readStick = watchStick(element("scene"), 32, element("stick"));

/** Whether a key belongs to a dialog, or to a button that Tab has given the focus, rather than to the game. */
const forThePage = (event: KeyboardEvent) =>
  !!document.querySelector("dialog[open]") ||
  // A dialog that has just closed keeps the focus until the next frame.
  (/Space|Enter/.test(event.code) && event.target !== document.body && !(event.target as Element).closest("dialog"));

/** The codes of the keys that are down. */
const held = new Set<string>();
addEventListener("keydown", (event) => forThePage(event) || held.add(event.code));
addEventListener("keyup", (event) => held.delete(event.code));
addEventListener("blur", () => held.clear());

const swingButton = element("swing");
swingButton.addEventListener("pointerdown", (event) => {
  swingButton.setPointerCapture(event.pointerId);
  held.add("Space");
});
swingButton.addEventListener("lostpointercapture", () => held.delete("Space"));
swingButton.addEventListener("contextmenu", (event) => event.preventDefault()); // a long press

export const pressed = (...codes: string[]) => Number(codes.some((code) => held.has(code)));

/** Where the player wants to walk. */
export const readWalk = (): Tilt =>
  readStick() ?? {
    x: pressed("KeyD", "ArrowRight") - pressed("KeyA", "ArrowLeft"),
    y: pressed("KeyS", "ArrowDown") - pressed("KeyW", "ArrowUp"),
  };

/** Acts on a key until the signal. */
export function onKey(code: string, action: () => void, signal: AbortSignal) {
  const listener = (event: KeyboardEvent) => {
    if (event.code !== code || event.repeat || forThePage(event)) return;
    event.preventDefault(); // or it would go on to act in a dialog that this opens
    action();
  };
  addEventListener("keydown", listener, { signal });
}

/** Acts when a button is let go. One that opened a dialog as it went down would have its click land in that dialog. */
export function onClick(id: string, action: () => void, signal: AbortSignal) {
  element(id).addEventListener("mousedown", (event) => event.preventDefault(), { signal }); // it takes no focus
  element(id).addEventListener("click", action, { signal });
}
