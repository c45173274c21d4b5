import { type Cluster, type Listing, request, type Saves, type Server } from "./api.ts";
import { refreshBans } from "./bans.ts";
import { buttons, byId, type Cell, each, figures, make, table, write } from "./dom.ts";
import { age, Recent, seats, suspicion, traffic, traits } from "./format.ts";
import { refreshPlayers } from "./players.ts";
import { poll } from "./poll.ts";
import { refreshQueues } from "./queues.ts";
import { addressed } from "./recorded.ts";
import { RecordingView } from "./recording.ts";
import { refreshRecordings } from "./recordings.ts";
import { RoomView } from "./room.ts";

/** What the page can show in place of a room, by the name in its address: the gap between refreshes in ms, and how. */
const VIEWS = {
  search: [2000, refreshPlayers],
  bans: [5000, refreshBans],
  recordings: [2000, refreshRecordings],
  queues: [1000, refreshQueues],
  cluster: [1000, refreshCluster],
} as const;

const roomView = new RoomView();
const recordingView = new RecordingView();
const recent = new Recent<Server>();
const filter = byId<HTMLInputElement>("filter");
const worstFirst = byId<HTMLInputElement>("worst-first");
let server: Server | undefined;
/** The highest suspicion in each room that has players. */
let worst: Record<string, number | undefined> = {};
/** The chosen room, as it was last listed. */
let watched: Listing | undefined;

/** The name of the view that the address names, or "". */
const chosenView = () => Object.keys(VIEWS).find((view) => location.hash.split("&")[0] === `#${view}`) ?? "";
/** The room that the address names, or "". */
const chosenRoom = () => /^#room=(\w+)$/.exec(location.hash)?.[1] ?? "";
const readiness = (ready: boolean): Cell => (ready ? ["ready", "good"] : ["draining", "warn"]);
const playersIn = (rooms: Listing[]) => `${rooms.reduce((sum, room) => sum + room.players, 0)}`;

/** Changes wait for 2 s as a matter of course, and are promised within 5 s. */
function backlog({ up, held, waiting, oldestSeconds, scores }: Saves): Record<string, Cell> {
  const late = oldestSeconds >= 5;
  const unsaved = waiting + scores;
  return {
    Store: up ? [`${held} held`, ""] : ["down", "bad"],
    Unsaved: late ? [`${unsaved} for ${age(oldestSeconds)}`, "warn"] : [`${unsaved}`, ""],
  };
}

async function refreshServer(): Promise<void> {
  const chosen = chosenRoom(); // before the list, so that the list is no older than the choice
  const answer = await request<Server>("server");
  if (answer.filesOnly) return keepToFiles();
  server = answer;
  figures(byId("server"), {
    State: server.directoryUp ? readiness(server.ready) : ["no directory", "bad"],
    Up: age(server.seconds),
    Rooms: `${server.rooms.length}`,
    Players: playersIn(server.rooms),
    ...traffic(server, recent.add(server)),
    ...(server.saves && backlog(server.saves)),
  });
  if (chosen === chosenRoom()) keepToALiveRoom(server, chosen);
  showPlace();
}

function keepToFiles(): void {
  recordingView.live = false;
  document.body.classList.add("files-only");
  if (chosenView() !== "recordings" && !addressed("recording")) location.replace("#recordings");
  showPlace();
}

/**
 * Opens a room if none is, and leaves one that is of an earlier run of the server, as after a save under `umpire dev`.
 * A room that ends as the operator watches stays, since its last state may say why.
 */
function keepToALiveRoom({ node, rooms }: Server, chosen: string): void {
  const listed = rooms.find((room) => room.id === chosen);
  if (listed) watched = listed;
  const endedInView = watched?.id === chosen && watched.node === node;
  if (listed || endedInView || chosenView() || addressed("recording")) return;
  const next = rooms.find((room) => room.type === watched?.type) ?? rooms[0];
  if (next || chosen) location.replace(next ? `#room=${next.id}` : "#");
}

async function refreshSuspicion(): Promise<void> {
  if (!server) return;
  worst = await request("suspicion");
  showPlace();
}

/** Shows the list of rooms, and which of them or of the other views is open. */
function showPlace(): void {
  const id = chosenRoom();
  const about = (room: Listing) => [room.id, ...traits(room)].join(" · ");
  const wanted = filter.value.trim().toLowerCase();
  const rooms = (server?.rooms ?? []).filter((room) => `${room.type} ${about(room)}`.toLowerCase().includes(wanted));
  if (worstFirst.checked) rooms.sort((a, b) => (worst[b.id] ?? 0) - (worst[a.id] ?? 0));
  const create = () => {
    const score = Object.assign(make("b"), { title: "The worst suspicion in the room" });
    return make("a", "", make("span"), make("span", "dim"), make("small"), score);
  };
  each(
    byId("rooms"),
    rooms,
    (room) => room.id,
    create,
    (link, room) => {
      link.setAttribute("href", `#room=${room.id}`);
      link.className = room.id === id ? "chosen" : "";
      for (const [i, text] of [room.type, seats(room), about(room)].entries()) write(link.children[i], text);
      const score = worst[room.id];
      const [text, tone] = suspicion(score ?? 0);
      write(link.children[3], score === undefined ? "" : text, tone);
    },
  );
  write(byId("room-name"), `${watched?.id === id ? watched.type : "Room"} · ${id}`);
  for (const view of Object.keys(VIEWS)) {
    byId(view).hidden = chosenView() !== view;
    byId(`${view}-link`).className = byId(view).hidden ? "" : "chosen";
  }
  byId("waiting").hidden = !!(id || chosenView() || addressed("recording"));
  if (!addressed("recording")) byId("recording").hidden = true;
  if (!id) byId("room").hidden = true;
}

async function refreshCluster(): Promise<void> {
  const { nodes, rooms } = await request<Cluster>("cluster");
  const nodeName = (id: string) => (id === server?.node ? `${id} (this one)` : id);
  const roomsOn = (id: string) => rooms.filter((room) => room.node === id);
  table(byId("nodes"), nodes, (node) => node.id, {
    Node: (node) => nodeName(node.id),
    Address: (node) => node.url || ["none: it stands alone", "dim"],
    State: (node) => readiness(node.ready),
    "Types and schemas": (node) =>
      Object.entries(node.types ?? {})
        .map(([type, schema]) => `${type} ${schema.slice(0, 8)}`)
        .join(", "),
    "#Rooms": (node) => `${roomsOn(node.id).length} of ${node.maxRooms}`,
    "#Players": (node) => playersIn(roomsOn(node.id)),
  });
  table(byId("all-rooms"), rooms, (room) => room.id, {
    // Only its own server can look inside a room.
    Room: ({ id, node }) => (node === server?.node ? buttons({ [id]: () => location.assign(`#room=${id}`) }) : id),
    Type: (room) => room.type,
    Node: (room) => nodeName(room.node),
    "#Seats": seats,
    About: (room) => traits(room).join(" · "),
  });
}

async function refreshRoom(): Promise<void> {
  if (chosenRoom()) await roomView.refresh(chosenRoom());
  if (!chosenRoom()) byId("room").hidden = true;
}

filter.oninput = worstFirst.onchange = showPlace;
addEventListener("hashchange", showPlace);
addEventListener("hashchange", poll("server", 500, refreshServer));
addEventListener("hashchange", poll("room", 80, refreshRoom));
addEventListener("hashchange", poll("rooms", 2000, refreshSuspicion));
for (const [view, [gapMs, refresh]] of Object.entries(VIEWS)) {
  const hurry = poll(view, gapMs, async () => (chosenView() === view ? refresh() : undefined));
  addEventListener("hashchange", hurry);
  byId("ask").addEventListener("close", hurry);
  byId(view).querySelector("[type=search]")?.addEventListener("input", hurry);
}
