import { readKeys } from "./controls";
import { join, type Room } from "./gen/horde.js";
import { withStatus } from "./gen/sdk/status.js";
import { createHud } from "./hud";
import { step } from "./move";
import { playSounds } from "./sound";
import { createView } from "./view/view";

function play(room: Room) {
  const draw = createView(room);
  const showHud = createHud(room);
  playSounds(room);
  room.predict("move", step, (_, runner) => readKeys(runner));

  let before = performance.now();
  requestAnimationFrame(function frame() {
    const now = performance.now();
    room.update();
    draw(Math.min((now - before) / 1000, 0.1));
    showHud();
    before = now;
    requestAnimationFrame(frame);
  });
}

// Players who ask for the same first wave share a room. After a deploy, the page reloads itself.
const wave = new URLSearchParams(location.search).get("wave") || "1";
withStatus(join, { filter: { wave } }).then(play);
