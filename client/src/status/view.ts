import { addStyle } from "./style.ts";

/** A button's label, and what it does. */
export type Button = [label: string, press: () => void];

/** No event says that a page has opened a dialog, so a warning that is up looks for one this often. */
const LOOK_MS = 200;

// A page's own rules for a part come before these.
const STYLE = `
:host { all: initial; font: 16px/1.4 system-ui, sans-serif; color: #fff }
[part=warning] {
  position: fixed; z-index: 2147483646; inset: max(8px, env(safe-area-inset-top)) 0 auto;
  width: fit-content; max-width: 80vw; margin: auto; padding: 6px 16px; border: 0; border-radius: 18px;
  background: #1c2029e6; color: inherit; text-align: center; pointer-events: none; user-select: none;
}
[part=warning].inline:not([popover]) { position: static; max-width: none }
[part=warning]:empty { padding: 0 }
dialog {
  box-sizing: border-box; width: 420px; padding: 20px; border: 0; border-radius: 12px; outline: 0;
  background: #1c2029; color: inherit; text-align: center; overflow-wrap: anywhere;
}
dialog::backdrop { background: #0009 }
p { margin: 0 0 12px }
[part=message] { font-size: 18px; font-weight: 600 }
[part=reason] { max-height: 30vh; overflow: auto; white-space: pre-line }
[part=reason]:empty { display: none }
button {
  min-width: 44px; min-height: 44px; margin: 4px; padding: 0 20px; border: 0; border-radius: 8px;
  background: #414a5e; color: inherit; font: inherit; cursor: pointer;
}
button:first-child { background: #2f62d9 }
button:focus-visible { outline: 2px solid; outline-offset: 2px }
`;

function make<K extends keyof HTMLElementTagNameMap>(tag: K, attributes: Record<string, string>) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** Returns the page's own modal dialog or full-screen element. One in a shadow root is found by the focus in it. */
function findModal(): Element | undefined {
  let modal = [...document.querySelectorAll(":modal")].at(-1);
  for (let focus = document.activeElement; focus; focus = focus.shadowRoot?.activeElement ?? null) {
    modal = focus.closest(":modal") ?? modal;
  }
  return modal;
}

/** The overlay's elements: a warning that takes no input, and a dialog that takes all of it. */
export class View {
  readonly #host = document.createElement("umpire-status");
  readonly #warning = make("div", { part: "warning", role: "status" });
  readonly #dialog = make("dialog", {
    part: "dialog",
    role: "alertdialog",
    tabindex: "-1",
    "aria-labelledby": "message",
    "aria-describedby": "reason",
  });
  readonly #message = make("p", { part: "message", id: "message", "aria-live": "polite" });
  readonly #reason = make("p", { part: "reason", id: "reason" });
  readonly #buttons = make("div", {});
  readonly #parent: Element | undefined;
  /** The modal that the warning has been raised over. */
  #over: Element | undefined;
  #look: ReturnType<typeof setTimeout> | undefined;

  /** With no parent, warnings float at the top of the window. */
  constructor(parent: Element | undefined) {
    const root = this.#host.attachShadow({ mode: "open" });
    addStyle(root, STYLE);
    this.#dialog.append(this.#message, this.#reason, this.#buttons);
    root.append(this.#warning, this.#dialog);
    // A game may cancel the events that work a button. It still hears of releases, so that nothing stays held.
    for (const type of ["keydown", "pointerdown", "mousedown", "touchstart", "click"]) {
      this.#dialog.addEventListener(type, (event) => event.stopPropagation());
    }
    // Escape would leave a dead game, and no way on.
    this.#dialog.addEventListener("close", () => this.#host.dataset.state === "ended" && this.#open());
    this.#warning.classList.toggle("inline", !!parent);
    this.#parent = parent;
  }

  /** Shows a warning, or with no text nothing. */
  warn(state: string, text: string): void {
    this.#dialog.close();
    this.#set(state, text);
  }

  /** Covers the game. With no message it shows nothing. */
  end([message, reason = ""]: [string, string?], buttons: Button[]): void {
    if (!message) {
      this.warn("", "");
      return;
    }
    this.#set("ended", "");
    this.#message.textContent = message;
    this.#reason.textContent = reason;
    this.#buttons.replaceChildren(
      ...buttons.map(([textContent, onclick]) =>
        Object.assign(make("button", { part: "button" }), { textContent, onclick }),
      ),
    );
    this.#open();
  }

  /** Takes it out of the page, until it next shows something. */
  remove(): void {
    this.warn("", "");
    this.#host.remove();
  }

  #set(state: string, warning: string): void {
    if (!this.#host.parentNode) (this.#parent ?? document.body ?? document.documentElement).append(this.#host);
    this.#host.dataset.state = state;
    if (this.#warning.textContent !== warning) this.#warning.textContent = warning;
    this.#raise();
  }

  /** Keeps a warning over any modal. Only a popover that is shown later can be, whatever the z-index. */
  #raise(): void {
    clearTimeout(this.#look);
    const warning = this.#warning;
    if (!warning.showPopover) return; // Safari before 17.
    const showing = warning.textContent && this.#host.isConnected;
    const modal = showing ? findModal() : undefined;
    if (showing) this.#look = setTimeout(() => this.#raise(), LOOK_MS);
    if (modal === this.#over) return;
    this.#over = modal;
    warning.popover = null; // This also hides it.
    if (!modal || modal.contains(this.#host)) return;
    warning.popover = "manual";
    warning.showPopover();
  }

  #open(): void {
    document.exitPointerLock?.();
    if (!this.#dialog.open && this.#host.isConnected) this.#dialog.showModal();
    // Not a button, which a player who is still pressing Space would set off.
    this.#dialog.focus();
  }
}
