// Players as tables show them, and the search across rooms.
import { ban, kick } from "./actions.ts";
import { type Player, type Players, request } from "./api.ts";
import { buttons, byId, type Cell, make, table, write } from "./dom.ts";
import { colorOf, nameOf, share, suspicion } from "./format.ts";

/** Shows a name with the player's colour and id, since two may have one name. The log has the same id. */
export function badge(entity: string, name: string, note = ""): Cell {
  return (cell) => {
    if (!cell.firstChild) cell.append(make("span", "badge", make("i", "swatch"), make("bdi"), make("small")));
    const [swatch, text, id] = cell.children[0].children;
    (swatch as HTMLElement).style.background = colorOf(entity);
    write(text, name);
    write(id, ` ${entity}${note}`);
    cell.title = name;
  };
}

export function stateOf(player: Player): Cell {
  if (!player.connected) return ["dropped", "warn"];
  if (player.stalled) return ["stalled", "warn"];
  return player.bot ? "bot" : player.spectator ? "spectating" : ["playing", "good"];
}

export function actionsOn(room: string, player: Player): Cell {
  const Kick = () => kick(room, player);
  return buttons(player.bot ? { Kick } : { Kick, Ban: () => ban({ user: player.user }, player) }, "danger");
}

export async function refreshPlayers(): Promise<void> {
  const query = byId<HTMLInputElement>("player-query").value;
  const { players, found, silentRooms } = await request<Players>(`players?q=${encodeURIComponent(query)}`);
  const silent = silentRooms ? `; not searched, since they are not ticking: ${silentRooms} of the rooms` : "";
  write(byId("player-count"), `${share(players?.length ?? 0, found)} on this server, most suspicious first${silent}`);
  table(byId("found-players"), players ?? [], (player) => `${player.room} ${player.key}`, {
    Player: (player) => badge(player.entity, nameOf(player)),
    Account: (player) => [player.user, "dim"],
    Room: ({ type, room }) => buttons({ [`${type} · ${room}`]: () => location.assign(`#room=${room}`) }),
    State: stateOf,
    "#Suspicion": (player) => suspicion(player.suspicion),
    "": (player) => actionsOn(player.room, player),
  });
}
