import { showChat } from "./chat";
import { join as crypt } from "./gen/crypt.js";
import { follow } from "./gen/sdk/follow.js";
import { withStatus } from "./gen/sdk/status.js";
import { type JoinOptions, type Room, join as village } from "./gen/village.js";
import { playHero } from "./hero";
import { showHud } from "./hud";
import { element } from "./page";
import { playSounds } from "./sound";
import { showTrades } from "./trade";
import { showActors } from "./view/actors";
import { showFog } from "./view/fog";
import { showGround } from "./view/ground";
import { openStage, type Stage } from "./view/stage";
import type { Visit } from "./visit";

const opening = openStage();
let stage: Stage;
let leaving: AbortController | undefined;

/** Starts the page afresh for each room that a door leads to. Both types have one schema. */
function arrive(room: Room) {
  leaving?.abort();
  leaving = new AbortController();
  const me = [...room.entities.values()].find((entity) => entity.control);
  if (!me) throw new Error("the server gave this player no hero");
  const visit: Visit = { room, me, signal: leaving.signal };

  stage.clear();
  const { aimCamera, map } = showGround(stage, room.type);
  const fog = showFog(stage, visit, map);
  const actors = showActors(stage, visit, fog);
  const updateHero = playHero(visit, actors.swing);
  const updateHud = showHud(visit);
  showChat(visit);
  showTrades(visit);
  playSounds(visit);
  stage.onFrame = () => {
    room.update();
    aimCamera(me.position);
    fog.draw();
    actors.draw();
    updateHero();
    updateHud();
  };
}

const play = follow({ village, crypt }, arrive);

/** Waits for the pictures first, so that no monster finds a hero who cannot see yet. */
async function enter(options: JoinOptions) {
  stage = await opening;
  return play(options);
}

withStatus(enter, {}, { parent: element("warnings") });
