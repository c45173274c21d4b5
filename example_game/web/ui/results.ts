import { colours } from "../draw/pen.ts";
import { CELLS_PER_METRE, type Entity, type Match, type Room } from "../gen/paint.js";
import { nameOf } from "../rules.ts";
import { element, make, nameTag, write } from "./dom.ts";

const CELLS_PER_SQUARE_METRE = CELLS_PER_METRE ** 2;

export const percent = (tenths: number) => `${(tenths / 10).toFixed(1)}%`;

export const squareMetres = (cells: number) => Math.round(cells / CELLS_PER_SQUARE_METRE);

const painted = (player: Entity) => squareMetres(player.get("record")?.cells ?? 0);

/** Fills in the card that ends a round. */
export function showResults(room: Room, { turf: [orange, blue], wins }: Match): void {
  const winner = orange > blue ? 1 : blue > orange ? 2 : 0;
  write("winner", winner ? `${colours[winner].name} wins!` : "A draw!");
  element("winner").className = `team-${winner}`;
  const outcome = !winner ? "Nothing in it" : winner === room.me.team ? "That's your team" : "Get them next time";
  write("series", `${outcome} · Rounds won ${wins[0]} – ${wins[1]}`);
  element("shares").replaceChildren(
    ...[orange, blue].map((share, i) => {
      const bar = make("b", `fill-${i + 1}`, percent(share));
      bar.style.flexGrow = `${share + 1}`;
      return bar;
    }),
  );

  const players = [...room.players.values()].sort((a, b) => painted(b) - painted(a));
  element("standings").replaceChildren(
    ...players.map((player, rank) => {
      const record = player.get("record");
      const name = make("td", "", nameTag(nameOf(room, player.id), player.team));
      if (rank === 0) name.append(make("small", "best", "★"));
      const figures = [`${painted(player)} m²`, record?.splats, record?.splatted];
      return make("tr", player === room.me ? "mine" : "", name, ...figures.map((n) => make("td", "", `${n ?? 0}`)));
    }),
  );
}
