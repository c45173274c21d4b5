import { type Cheat, type Cheats, cheatList } from "../cheats.ts";
import type { Room, Verdict } from "../gen/paint.js";
import { type Link, lags } from "../link.ts";
import { element, make, write } from "./dom.ts";
import { explanationOf, titleOf } from "./verdicts.ts";

/** Screens on which the panel leaves the game enough room to start open. */
const roomy = matchMedia("(min-width: 1000px) and (min-height: 560px)");

/** Lets a visitor lag and cheat, and shows what the server makes of it. */
export class Panel {
  readonly #room: Room;
  readonly #element = element("panel");
  #measured = { at: performance.now(), bytes: 0 };

  constructor(room: Room, cheats: Cheats, link: Link) {
    this.#room = room;
    this.#measured.bytes = room.stats.bytesReceived;
    this.#show(roomy.matches);
    element("show-panel").onclick = () => this.#show(!this.open);

    for (const [cheat, [title, description]] of Object.entries(cheatList)) {
      const button = Object.assign(make("button", "", title), { id: `cheat-${cheat}`, title: description });
      element("cheats").append(button);
      toggle(button, (on) => {
        cheats.on[on ? "add" : "delete"](cheat as Cheat);
        cheats.reset();
        write("cheat-hint", on ? description : "");
      });
    }
    const choices = [...element("lags").querySelectorAll("button")];
    for (const button of choices) {
      button.onclick = () => {
        link.lag = lags[button.value];
        for (const other of choices) other.ariaPressed = `${other === button}`;
      };
    }
    toggle(element("hitboxes"), (on) => room.me.set("watchHitboxes", on), room.me.get("watchHitboxes"));

    this.#countCorrections();
    room.onEvent("verdict", (verdict) => this.#list(verdict));
  }

  get open(): boolean {
    return !this.#element.hidden;
  }

  #show(open: boolean): void {
    this.#element.hidden = !open;
    element("show-panel").ariaExpanded = `${open}`;
    write("show-panel", open ? "Close" : "Cheat");
  }

  #countCorrections(): void {
    let corrections = 0;
    this.#room.onCorrection((_, { offset }) => offset && write("corrections", `${++corrections}`));
  }

  /** Keeps one line for each rule, with the latest at the top. */
  #list(verdict: Verdict): void {
    const { rule, count } = verdict;
    const list = element("verdicts");
    const old = [...list.querySelectorAll("li")].find((line) => line.dataset.rule === rule);
    const excused = verdict.excused && (old?.classList.contains("excused") ?? true);
    const total = count + Number(old?.dataset.total ?? 0);
    const line = make(
      "li",
      excused ? "excused" : "",
      make("b", "", titleOf(verdict)),
      make("i", "", `${excused ? "no blame " : ""}×${total}`),
      make("span", "", explanationOf(verdict)),
    );
    Object.assign(line.dataset, { rule, total });
    old?.remove();
    list.prepend(line);
  }

  update(): void {
    const now = performance.now();
    if (now - this.#measured.at < 500) return;
    const bytes = this.#room.stats.bytesReceived;
    write("download", ((bytes - this.#measured.bytes) / (now - this.#measured.at)).toFixed(1));
    write("round-trip", `${Math.round(this.#room.rtt * 1000)}`);
    write("suspicion", `${this.#room.me.get("suspicion") ?? 0}`);
    this.#measured = { at: now, bytes };
  }
}

function toggle(button: HTMLElement, set: (on: boolean) => void, initially = false): void {
  button.ariaPressed = `${initially}`;
  button.onclick = () => {
    const on = button.ariaPressed !== "true";
    button.ariaPressed = `${on}`;
    set(on);
  };
}
