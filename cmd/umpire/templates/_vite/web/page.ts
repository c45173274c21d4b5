export function element<T extends HTMLElement>(id: string): T {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found as T;
}

/** Strings become text and never markup, so a player's words are safe here. */
export function make(tag: string, className = "", ...children: (string | Node)[]) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Leaves text that is already right alone, so that a screen reader says it once. */
export function write(id: string, text: string | number) {
  const target = element(id);
  if (target.textContent !== String(text)) target.textContent = String(text);
}

/**
 * Acts when a button is pressed in any way. A finger makes no click while another steers, so pointers act as they go down.
 * They leave the focus alone, so that Space stays the game's.
 */
export function onPress(button: HTMLElement, action: (event: Event) => void, signal?: AbortSignal) {
  button.addEventListener("pointerdown", (event) => event.button === 0 && action(event), { signal });
  button.addEventListener("mousedown", (event) => event.preventDefault(), { signal });
  // By a key or a screen reader.
  button.addEventListener("click", (event) => event.detail === 0 && action(event), { signal });
}
