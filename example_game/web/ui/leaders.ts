import type { Leaders, Room, Standing } from "../gen/paint.js";
import { explain } from "../gen/sdk/status.js";
import { nameOf } from "../rules.ts";
import { element, make, nameTag, write } from "./dom.ts";
import { squareMetres } from "./results.ts";

/** Connects the dialog with the leaderboard and the visitor's own record. */
export function setUpLeaders(room: Room): void {
  const dialog = element<HTMLDialogElement>("leaders");
  const button = element("show-leaders");
  const refresh = () =>
    room.self.call("leaders").then(
      (leaders) => show(room, leaders),
      (error) => write("leader-note", explain(error)),
    );
  dialog.onclick = (event) => event.target === dialog && dialog.close();
  dialog.onclose = () => button.blur();
  button.onclick = () => {
    dialog.showModal();
    refresh();
  };
  room.onChange("match", (_, now, before) => dialog.open && now?.phase !== before?.phase && refresh());
}

function show(room: Room, { standings, career }: Leaders): void {
  const figures = {
    "your rounds": career.rounds,
    wins: career.wins,
    splats: career.splats,
    "m² painted": squareMetres(career.cells),
  };
  element("career").replaceChildren(
    ...Object.entries(figures).map(([label, n]) =>
      make("div", "", make("dt", "", label), make("dd", "", n.toLocaleString())),
    ),
  );
  const row = ({ rank, name, score, me }: Standing) =>
    make(
      "li",
      me ? "mine" : "",
      make("b", "", `${rank}`),
      nameTag(me ? nameOf(room, room.me.id) : name),
      make("span", "", `${squareMetres(score).toLocaleString()} m²`),
    );
  element("leader-list").replaceChildren(...standings.map(row));
  write("leader-note", career.cells ? "" : "Paint in a round to get on the board. The warm-up does not count.");
}
