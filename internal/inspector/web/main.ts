import { type Cluster, type Listing, request, type Server } from "./api.ts";
import { button, byId, type Cell, each, figures, make, table, write } from "./dom.ts";
import { age, Recent, seats, traffic, traits } from "./format.ts";
import { RoomView } from "./room.ts";

const roomView = new RoomView();
const recent = new Recent<Server>();
const problems = new Map<string, string>();
const search = byId<HTMLInputElement>("search");
let server: Server | undefined;

/** The room that the address names, or "". */
const chosenRoom = () => /^#room=(\w+)$/.exec(location.hash)?.[1] ?? "";
const readiness = (ready: boolean): Cell => (ready ? ["ready", "good"] : ["draining", "warn"]);
const playersIn = (rooms: Listing[]) => `${rooms.reduce((sum, room) => sum + room.players, 0)}`;

async function refreshServer(): Promise<void> {
  server = await request<Server>("server");
  figures(byId("server"), {
    State: server.directoryUp ? readiness(server.ready) : ["no directory", "bad"],
    Up: age(server.seconds),
    Rooms: `${server.rooms.length}`,
    Players: playersIn(server.rooms),
    ...traffic(server, recent.add(server)),
  });
  if (!location.hash && server.rooms.length) location.replace(`#room=${server.rooms[0].id}`);
  showPlace();
}

/** Shows the list of rooms, and which of them or the cluster is open. */
function showPlace(): void {
  const [id, inCluster] = [chosenRoom(), location.hash === "#cluster"];
  const about = (room: Listing) => [room.id, ...traits(room)].join(" · ");
  const wanted = search.value.trim().toLowerCase();
  const rooms = (server?.rooms ?? []).filter((room) => `${room.type} ${about(room)}`.toLowerCase().includes(wanted));
  const create = () => make("a", "", make("span"), make("span", "dim"), make("small"));
  each(
    byId("rooms"),
    rooms,
    (room) => room.id,
    create,
    (link, room) => {
      link.setAttribute("href", `#room=${room.id}`);
      link.className = room.id === id ? "chosen" : "";
      for (const [i, text] of [room.type, seats(room), about(room)].entries()) write(link.children[i], text);
    },
  );
  write(byId("room-name"), `${server?.rooms.find((room) => room.id === id)?.type ?? "Room"} · ${id}`);
  byId("cluster-link").className = inCluster ? "chosen" : "";
  byId("cluster").hidden = !inCluster;
  byId("waiting").hidden = inCluster || !!id;
  if (!id) byId("room").hidden = true;
}

async function refreshCluster(): Promise<void> {
  if (location.hash !== "#cluster") return;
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
    Room: ({ id, node }) => (node === server?.node ? button(id, () => location.assign(`#room=${id}`)) : id),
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

/** Refreshes a part of the page for ever, except while the tab is hidden, and says what keeps it from that. */
async function poll(part: string, gapMs: number, refresh: () => Promise<void>): Promise<never> {
  for (;;) {
    const started = performance.now();
    try {
      if (!document.hidden) await refresh();
      problems.delete(part);
    } catch (error) {
      problems.set(part, (error as Error).message);
    }
    const [problem = ""] = problems.values();
    write(
      byId("problem"),
      problem.replace(/^./, (first) => first.toUpperCase()),
    );
    byId("problem").hidden = !problem;
    byId(part).classList.toggle("stale", problems.has(part));
    // A large room or a slow link gets as much rest as it took.
    const rest = problems.has(part) ? 1000 : Math.max(gapMs, Math.min(performance.now() - started, 1000));
    await new Promise((resolve) => setTimeout(resolve, rest));
  }
}

search.oninput = showPlace;
addEventListener("hashchange", showPlace);
poll("server", 500, refreshServer);
poll("room", 80, refreshRoom);
poll("cluster", 1000, refreshCluster);
