import { readKeys } from "./controls";
import { type JoinOptions, join, type Room, UmpireError } from "./gen/horde.js";
import { withStatus } from "./gen/sdk/status.js";
import { createHud } from "./hud";
import { step } from "./move";
import { element } from "./page";
import { playSounds } from "./sound";
import { Stage } from "./view/stage";
import { createView } from "./view/view";

let stage: Stage;

function play(room: Room) {
  const draw = createView(room, stage);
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

/** Opens the stage first, so that a page that cannot draw takes no seat. */
async function enter(options: JoinOptions) {
  try {
    stage ??= new Stage();
  } catch (cause) {
    const words = "This game needs WebGL, which this browser lacks or has switched off.";
    throw new UmpireError("no-webgl", words, { forPlayer: true, cause });
  }
  return join(options);
}

// Players who ask for the same first wave share a room, unless they ask for a private one or are invited.
const query = new URLSearchParams(location.search);
const invite = query.get("invite") ?? undefined;
const create = query.has("private");
const filter = { wave: query.get("wave") || "1" };
withStatus(enter, { invite, create, private: create, filter }, { parent: element("warnings") }).then((room) => {
  // The address becomes the link to share, and leads back here after a reload.
  if (create || invite) history.replaceState(null, "", `?invite=${room.invite}`);
  play(room);
});
