// The dialog that covers a page with a problem. All of it is set as text.

/** As in sources.go. With no title it is none. */
export interface Problem {
  title: string;
  message: string;
  place?: string;
  excerpt?: string;
  stack?: string;
}

const STYLE = `
  dialog { box-sizing: border-box; width: 100%; height: 100%; max-width: none; max-height: none; border: 0; outline: 0;
    padding: clamp(12px, 4vw, 32px); background: #17090b; color-scheme: dark;
    color: #ffd9d9; font: 14px/1.5 ui-monospace, monospace;
    user-select: text; overflow-wrap: anywhere }
  header { display: flex; gap: 16px; align-items: center; justify-content: space-between }
  h1 { margin: 0; color: #ff8f8f; font-size: 18px }
  h1::first-letter { text-transform: uppercase }
  h2 { color: #fff; font-size: 16px }
  pre { font: inherit; white-space: pre-wrap; tab-size: 2 }
  button { flex: none; padding: 12px 16px; border: 1px solid; border-radius: 6px; background: none; color: inherit;
    font: inherit; cursor: pointer }
  #excerpt { padding: 12px; border-radius: 6px; background: #ffffff14; color: #fff; white-space: pre; overflow-x: auto }
  #stack, p { color: #c5a3a3 }
  dialog > :empty { display: none }`;

function make<K extends keyof HTMLElementTagNameMap>(tag: K, id: string, ...children: (Node | string)[]) {
  const element = Object.assign(document.createElement(tag), { id });
  element.append(...children);
  return element;
}

const close = make("button", "close", "Close");
const parts = {
  title: make("h1", "title"),
  place: make("h2", "place"),
  message: make("pre", "message"),
  excerpt: make("pre", "excerpt"),
  stack: make("pre", "stack"),
};
const dialog = make(
  "dialog",
  "cover",
  make("header", "", parts.title, close),
  parts.place,
  parts.message,
  parts.excerpt,
  parts.stack,
  make("p", "", "Save a change to try again."),
);
const host = document.createElement("umpire-dev");
const sheet = new CSSStyleSheet();
const root = host.attachShadow({ mode: "open" });
sheet.replaceSync(STYLE);
root.adoptedStyleSheets = [sheet];
root.append(dialog);
Object.assign(dialog, { role: "alertdialog", tabIndex: -1 });
dialog.setAttribute("aria-labelledby", "title");
close.onclick = () => dialog.close();
dialog.onkeydown = (event) => event.stopPropagation(); // a game may cancel keys, Escape among them

const showModal = HTMLDialogElement.prototype.showModal;

/** Puts the cover over every other dialog. */
function raise(): void {
  dialog.close();
  showModal.call(dialog);
  dialog.focus(); // not its button, which a key of the game's would press
}

// The last modal dialog is on top, and a page may open its own as its room fails. No event leaves a shadow root to say so.
HTMLDialogElement.prototype.showModal = function (this: HTMLDialogElement) {
  showModal.call(this);
  if (dialog.open) raise();
};

export const isCovered = () => dialog.open;

export function cover(problem: Problem): void {
  for (const [name, element] of Object.entries(parts)) element.textContent = problem[name as keyof Problem] ?? "";
  document.documentElement.append(host); // there may be no body yet
  raise();
  document.exitPointerLock?.();
}
