import { canvas, colorOf, draw, toField } from "./draw.js";
import { join } from "./gen/gems.js";
import { withStatus } from "./gen/sdk/status.js";

const banner = /** @type {HTMLElement} */ (document.getElementById("banner"));
const scores = /** @type {HTMLElement} */ (document.getElementById("scores"));

// The overlay tells the player of a failing link, and reloads the page after a deploy.
const room = await withStatus(join);
const rules = room.self.get("rules");
if (!rules) throw new Error("the room has no rules");

const held = new Set();
/** Where the player last pointed, until they take to the keys. @type {{ x: number, z: number } | undefined} */
let target;
addEventListener("keydown", (event) => held.add(event.code));
addEventListener("keyup", (event) => held.delete(event.code));
addEventListener("blur", () => held.clear());
for (const type of /** @type {const} */ (["pointerdown", "pointermove"])) {
  canvas.addEventListener(type, (event) => {
    if (event.isPrimary && event.buttons) target = toField(event);
  });
}

/** @param {string[]} codes */
const pressed = (...codes) => (codes.some((code) => held.has(code)) ? 1 : 0);

/** Where the player wants to go from a position. @param {import("./gen/gems.js").Vec3} from */
function heading(from) {
  const x = pressed("KeyD", "ArrowRight") - pressed("KeyA", "ArrowLeft");
  const z = pressed("KeyS", "ArrowDown") - pressed("KeyW", "ArrowUp");
  if (x || z) target = undefined;
  return target ? { x: target.x - from.x, z: target.z - from.z } : { x, z };
}

// Our own runner moves at once. The SDK sends each step, and the server checks it.
room.onStep((dt) => {
  for (const { control } of room.entities.values()) {
    if (!control) continue;
    const way = heading(control.position);
    const stride = (rules.speed * dt) / Math.max(Math.hypot(way.x, way.z), 1);
    for (const axis of /** @type {const} */ (["x", "z"])) {
      control.position[axis] = Math.min(Math.max(control.position[axis] + way[axis] * stride, -rules.edge), rules.edge);
    }
  }
});

const showScores = () => {
  const rows = [];
  for (const entity of room.entities.values()) {
    const player = room.players.get(entity.owner);
    if (!player || !entity.has("runner")) continue;
    const row = document.createElement("li");
    const points = document.createElement("b");
    points.textContent = `${player.get("score") ?? 0} / ${rules.goal}`;
    row.append(`${player === room.me ? "You" : player.get("name")}: `, points);
    row.style.color = colorOf(entity);
    rows.push(row);
  }
  scores.replaceChildren(...rows);
};
room.onAdd(showScores);
room.onRemove(showScores);
room.onChange("score", showScores);

/** @param {string} [news] */
function announce(news = "") {
  banner.textContent = news;
}
room.onEvent("won", (name) => {
  announce(name === room.me.get("name") ? "You win!" : `${name} wins`);
  setTimeout(announce, 2500);
});

requestAnimationFrame(function frame() {
  room.update();
  draw(room, rules.edge);
  requestAnimationFrame(frame);
});
