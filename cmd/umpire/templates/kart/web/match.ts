import { readControls } from "./controls";
import { nameOf, row, type Screen } from "./dom";
import { Phase, type Room, type Scoreboard, steps } from "./gen/match.js";
import { element, write } from "./page";
import { playSounds } from "./sound";
import type { Stage } from "./view/stage";
import { createView } from "./view/view";

const TEAMS = ["Blue", "Orange"];

export function showMatch(room: Room, stage: Stage): Screen {
  // This is all the netcode: `steps.play` is rules/step.go, compiled to WebAssembly by `umpire gen`.
  room.predict("play", steps.play, readControls);

  const view = createView(room, stage);
  playSounds(room);
  element("match").hidden = false;
  element("results").hidden = true;
  return {
    draw(dt) {
      room.update();
      view.draw(dt);
      const status = room.self.get("status");
      if (status) showStatus(room, status);
    },
    close() {
      element("match").hidden = true;
      view.close();
    },
  };
}

function showStatus(room: Room, status: Scoreboard) {
  const remaining = Math.max(Math.ceil(status.until - room.serverTime), 0); // seconds of this phase
  const clock = status.phase === Phase.Playing ? remaining : Math.max(Math.ceil(status.left), 0);
  write("clock", `${Math.floor(clock / 60)}:${String(clock % 60).padStart(2, "0")}`);
  element("clock").classList.toggle("extra", status.extra);
  write("goals1", status.goals[0]);
  write("goals2", status.goals[1]);

  const banners = {
    [Phase.Waiting]: "Get ready",
    [Phase.KickOff]: `${status.extra ? "Next goal wins\n" : ""}${Math.max(remaining, 1)}`,
    [Phase.Playing]: "",
    [Phase.Goal]: `${TEAMS[status.scorer]} scores!`,
    [Phase.Over]: "",
  };
  write("banner", banners[status.phase]);
  element("banner").className = status.phase === Phase.Goal ? `team${status.scorer + 1}` : "";

  if (status.phase !== Phase.Over) return;
  write("clock", "Full time");
  write("next", `Back to your party in ${remaining} s`);
  if (element("results").hidden) showResults(room, status);
}

function showResults(room: Room, { goals }: Scoreboard) {
  const winner = goals[0] > goals[1] ? 1 : 2;
  write(
    "verdict",
    goals[0] === goals[1] ? "A draw" : winner === room.me.team ? "You win" : `${TEAMS[winner - 1]} wins`,
  );
  const players = [...room.players.values()].filter((p) => p.team).sort((a, b) => a.team - b.team);
  element("lineup").replaceChildren(
    ...players.map((p) => {
      const change = p.get("change") ?? 0;
      // A rating moves only if both teams began with people.
      const moved = change ? `${change > 0 ? "+" : "−"}${Math.abs(change)}` : "no change";
      const rating = p.player?.bot ? "" : `${(p.get("points") ?? 0) + change} (${moved})`;
      return row(`team${p.team} ${p === room.me ? "me" : ""}`, "", nameOf(p), rating);
    }),
  );
  element("results").hidden = false;
}
