import type { Screen } from "./dom";
import { join as match } from "./gen/match.js";
import { type JoinOptions, join as party, UmpireError } from "./gen/party.js";
import { follow } from "./gen/sdk/follow.js";
import { withStatus } from "./gen/sdk/status.js";
import { showMatch } from "./match";
import { showParty } from "./party";
import { Stage } from "./view/stage";

let stage: Stage;
let screen: Screen | undefined;

// The server moves the player from party to match and back. A new tab starts in the match that a closed one left.
const play = follow({ party, match }, (room) => {
  screen?.close();
  screen = room.type === "party" ? showParty(room, stage) : showMatch(room, stage);
});

/** Opens the stage first, so that a page that cannot draw takes no seat. */
async function enter(options: JoinOptions) {
  try {
    stage ??= new Stage();
  } catch (cause) {
    const words = "This game needs WebGL, which this browser lacks or has switched off.";
    throw new UmpireError("no-webgl", words, { forPlayer: true, cause });
  }
  return play(options);
}

const invite = new URLSearchParams(location.search).get("invite") ?? undefined;
// An invite that stayed in the address would lead a reopened tab to the party, and so forfeit its match.
withStatus(enter, { invite }).then(() => history.replaceState(null, "", location.pathname));

let before = performance.now();
requestAnimationFrame(function frame() {
  const now = performance.now();
  screen?.draw(Math.min((now - before) / 1000, 0.1));
  before = now;
  requestAnimationFrame(frame);
});
