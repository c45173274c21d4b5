import { addStyle } from "../status/style.ts";
import type { ControlsOptions, Replay } from "./types.ts";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8];
const english = {
  play: "Play",
  pause: "Pause",
  position: "Time",
  speed: "Speed",
  view: "Point of view",
  spectator: "Spectator",
  player: "Player",
};

const STYLE = `
:host { display: block; container-type: inline-size; color: #fff; font: 14px/1.2 system-ui, sans-serif; accent-color: #fff }
:host([floating]) {
  position: fixed; z-index: 2147483645; inset: auto 8px max(8px, env(safe-area-inset-bottom)); max-width: 860px; margin: auto;
}
[part=bar] {
  display: flex; flex-wrap: wrap; align-items: center; gap: 0 8px; padding: 8px; border-radius: 14px;
  background: #1c2029e6; color-scheme: dark; font-variant-numeric: tabular-nums; user-select: none;
}
button, select {
  box-sizing: border-box; min-width: 44px; height: 44px; padding: 0 10px; border: 0; border-radius: 8px;
  background: #414a5e; color: inherit; font: inherit; cursor: pointer;
}
button { display: grid; place-content: center }
button::before { content: ""; width: 14px; height: 16px; background: linear-gradient(90deg, currentColor 36%, #0000 0 64%, currentColor 0) }
button[data-paused]::before { background: currentColor; clip-path: polygon(8% 0, 100% 50%, 8% 100%) }
input { flex: 1; min-width: 0; height: 44px; margin: 0; cursor: pointer }
[part=time] { white-space: nowrap }
[part~=view] { max-width: 11em; text-overflow: ellipsis }
:focus-visible { outline: 2px solid; outline-offset: 1px }
@container (max-width: 520px) {
  [part=bar] { padding-top: 0 }
  input { flex-basis: 100%; order: -1 }
  [part~=view] { flex: 1; width: 0; max-width: none }
}
`;

function make<K extends keyof HTMLElementTagNameMap>(tag: K, part: string, label?: string) {
  const element = document.createElement(tag);
  element.setAttribute("part", part);
  if (label) element.setAttribute("aria-label", label);
  return element;
}

const minutes = (seconds: number) => `${Math.floor(seconds / 60)}:${`${Math.floor(seconds % 60)}`.padStart(2, "0")}`;

/** Returns a menu of numbers, and a function that has it show one. */
function menu(part: string, label: string, choices: [number, string][], chosen: (choice: number) => void) {
  const select = make("select", `control ${part}`, label);
  select.append(...choices.map(([, text]) => new Option(text)));
  select.onchange = () => chosen(choices[select.selectedIndex][0]);
  let marked: number | undefined;
  const mark = (choice: number) => {
    if (choice !== marked) select.selectedIndex = choices.findIndex(([offered]) => offered === choice);
    marked = choice;
  };
  return [select, mark] as const;
}

/** Adds the controls to the page, and returns a function that removes them. */
export function addBar(replay: Replay, { parent, words: given }: ControlsOptions): () => void {
  const words = { ...english, ...given };
  const button = make("button", "control play");
  const slider = make("input", "slider", words.position);
  const elapsed = make("span", "time");
  const speeds = SPEEDS.map((speed): [number, string] => [speed, `${speed}×`]);
  const views = replay.players.map(({ id, name }, i): [number, string] => [id, name || `${words.player} ${i + 1}`]);
  const [speedMenu, markSpeed] = menu("speed", words.speed, speeds, (speed) => (replay.speed = speed));
  const [viewMenu, markView] = menu("view", words.view, [[0, words.spectator], ...views], (id) => (replay.view = id));

  button.onclick = () => {
    if (replay.paused && replay.currentTime >= replay.duration) replay.currentTime = 0;
    replay.paused = !replay.paused;
  };
  let dragging = false;
  Object.assign(slider, { type: "range", max: replay.duration });
  slider.setAttribute("step", "any");
  slider.oninput = () => (replay.currentTime = slider.valueAsNumber);
  slider.onpointerdown = () => (dragging = true);
  slider.onchange = slider.onpointerup = slider.onpointercancel = () => (dragging = false);

  const bar = make("div", "bar");
  bar.append(button, slider, elapsed, speedMenu, ...(views.length ? [viewMenu] : []));
  // A game may cancel the events that work a control.
  for (const type of ["keydown", "pointerdown", "mousedown", "touchstart", "click"]) {
    bar.addEventListener(type, (event) => event.stopPropagation());
  }
  const host = document.createElement("umpire-replay");
  const root = host.attachShadow({ mode: "open" });
  addStyle(root, STYLE);
  root.append(bar);
  host.toggleAttribute("floating", !parent);
  (parent ?? document.body).append(host);

  let request = 0;
  const refresh = () => {
    request = requestAnimationFrame(refresh);
    const text = `${minutes(replay.currentTime)} / ${minutes(replay.duration)}`;
    if (elapsed.textContent !== text) slider.ariaValueText = elapsed.textContent = text;
    if (!dragging) slider.valueAsNumber = replay.currentTime;
    button.toggleAttribute("data-paused", replay.paused);
    button.setAttribute("aria-label", replay.paused ? words.play : words.pause);
    markSpeed(replay.speed);
    markView(replay.view);
  };
  refresh();
  return () => {
    cancelAnimationFrame(request);
    host.remove();
  };
}
