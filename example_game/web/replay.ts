// The page that watches a round. It draws with the same parts as the one that plays.

import { Cheats } from "./cheats.ts";
import { Camera } from "./draw/camera.ts";
import { Scene } from "./draw/scene.ts";
import { join } from "./gen/paint.js";
import { showControls, watch } from "./gen/sdk/replay.js";
import { withStatus } from "./gen/sdk/status.js";
import { Input } from "./input.ts";
import { Player } from "./player.ts";
import { element } from "./ui/dom.ts";
import { Hud } from "./ui/hud.ts";

export async function watchRound(id: string): Promise<void> {
  document.body.classList.add("replay");
  setUpLeaving();
  const room = await withStatus((options) => watch(join, id, options), {}, { parent: element("warnings") });
  showControls(room.replay, { parent: element("replay-controls") });

  const canvas = element<HTMLCanvasElement>("arena");
  const camera = new Camera(canvas);
  const player = new Player(room, new Input(canvas, camera), new Cheats());
  const scene = new Scene(room, player, camera);
  const hud = new Hud(room, player);
  Object.assign(window, { paint: { room, player, camera } });

  requestAnimationFrame(function frame(milliseconds) {
    requestAnimationFrame(frame);
    room.update();
    scene.draw(milliseconds / 1000);
    hud.update();
  });
}

/** In a frame over the game, the way back closes that. A link that was shared leads to a new game instead. */
function setUpLeaving(): void {
  const cinema = frameElement?.closest("dialog");
  if (!cinema) return;
  element("leave-replay").onclick = (event) => {
    event.preventDefault();
    cinema.close();
  };
  addEventListener("keydown", ({ key }) => key === "Escape" && cinema.close(), { capture: true });
}
