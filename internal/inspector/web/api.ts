// The answers of the Go files in the folder above. Go sends an empty list or map as null. Counts are running totals.
import { byId } from "./dom.ts";

export interface Listing {
  id: string;
  node: string;
  type: string;
  players: number;
  maxPlayers: number;
  spectators: number;
  locked: boolean;
  private: boolean;
  metadata: Record<string, string> | null;
}

/** Figures at a time, in seconds. */
export interface Counted {
  seconds: number;
  bytesIn: number;
  bytesOut: number;
}

export interface Server extends Counted {
  /** There is no server, as under `umpire inspect`, and so no other key. */
  filesOnly?: boolean;
  node: string;
  ready: boolean;
  directoryUp: boolean;
  rooms: Listing[];
  /** Null if the game has no store. */
  saves: Saves | null;
}

export interface Saves {
  up: boolean;
  held: number;
  waiting: number;
  oldestSeconds: number;
  scores: number;
}

export interface Queue {
  waiting: number;
  longestSeconds: number;
  freeSeats: number;
  matched: number;
  waitSeconds: number;
  matches: number;
}

export interface Queues {
  queues: Record<string, Queue> | null;
  passes: number;
  passSeconds: number;
}

export interface Cluster {
  nodes: { id: string; url: string; ready: boolean; maxRooms: number; types: Record<string, string> | null }[];
  rooms: Listing[];
}

export interface Player {
  key: string;
  entity: string;
  user: string;
  name: string;
  team: number;
  connected: boolean;
  stalled: boolean;
  spectator: boolean;
  bot: boolean;
  roundTripMs: number;
  backlogMs: number;
  suspicion: number;
}

export interface Shape {
  x: number;
  z: number;
  yaw: number;
  solid?: [halfX: number, halfZ: number, radius: number];
  /** Absent for what stops both walkers and sight. */
  kind?: "clear" | "smoke" | "floor" | "volume";
  /** The heights of its bottom and top, in a 3D room. */
  span?: [bottom: number, top: number];
}

/** A place that a player sees from. A range of 0 is any distance. */
export interface Eye {
  x: number;
  z: number;
  height: number;
  range: number;
}

export interface Marker extends Shape {
  entity: string;
  owner?: string;
  /** Unless seen. */
  hidden?: boolean;
  /** To the player whose view was asked for. */
  unsent?: boolean;
}

/** The world's axis that runs down the map. Only a 3D room has z there. */
export type Down = "z" | "y" | "-y";

export interface Plan {
  shapes: Shape[];
  omitted: number;
  /** A picture of the meshes. Its ink is a byte a pixel, in base64. */
  relief?: { left: number; top: number; pixel: number; width: number; height: number; ink: string };
}

export interface Value {
  name: string;
  text?: string;
  parts?: Value[];
}

export interface Refusal {
  serial: number;
  count: number;
  tick: number;
  seconds: number;
  player: string;
  user: string;
  name: string;
  entity: string;
  rule: string;
  detail: string;
  claimed: string;
  allowed: string;
  excused: boolean;
}

export interface Room extends Counted {
  tick: number;
  room: string;
  entities: number;
  players: Player[] | null;
  markers: Marker[] | null;
  volumes: Shape[] | null;
  eyes: Eye[] | null;
  level?: string;
  down: Down;
  placed: number;
  unplaced: string[] | null;
  focus: Value[] | null;
  bytes: Record<string, number>;
  tickSeconds: number;
  slowestSeconds: number;
  systems: { name: string; seconds: number }[] | null;
  refusals: Refusal[] | null;
}

export interface Players {
  players: (Player & { room: string; type: string })[] | null;
  found: number;
  silentRooms: number;
}

/** An account or a guest's id, or else an address. */
export interface Target {
  user?: string | undefined;
  address?: string | undefined;
}

/** What a ban would fall on. */
export interface Reach {
  kind: "account" | "address" | "guest" | "lasting" | "seat";
  address?: string;
  longestSeconds: number;
  /** No seat on this server is the user's. */
  unknown?: boolean;
}

export interface Ban extends Target {
  guest: string;
  reason: string;
  made: string;
  until?: string;
}

export interface Bans {
  bans: Ban[] | null;
  found: number;
  complete: boolean;
}

// A proxy may serve several inspectors from one origin, each with its own token.
const TOKEN = `umpire inspector token ${location.pathname}`;
let login: Promise<void> | undefined;

function askForToken(): Promise<void> {
  const dialog = byId<HTMLDialogElement>("login");
  const input = byId<HTMLInputElement>("token");
  if (sessionStorage.getItem(TOKEN)) byId("login-title").textContent = "That token is wrong";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (input.checkValidity()) sessionStorage.setItem(TOKEN, input.value.trim());
      input.value = "";
      login = undefined;
      resolve();
    };
  });
}

/** Gets a path, or with a body posts to it. It asks the operator for the token if the server wants one. */
export async function request<T>(path: string, body?: unknown): Promise<T> {
  for (;;) {
    const token = sessionStorage.getItem(TOKEN);
    const response = await fetch(`api/${path}`, {
      headers: token ? { Authorization: `Bearer ${token}` } : {},
      signal: AbortSignal.timeout(10_000),
      ...(body === undefined ? {} : { method: "POST", body: JSON.stringify(body) }),
    }).catch(() => {
      throw new Error("the server is not answering");
    });
    if (response.ok) return response.json();
    // Any other type is a proxy's own page.
    const ours = response.headers.get("Content-Type")?.startsWith("text/plain");
    if (!ours) throw new Error(`the server is not answering (a proxy says ${response.status})`);
    if (response.status !== 401) throw new Error((await response.text()).trim());
    if (token === sessionStorage.getItem(TOKEN)) login ??= askForToken();
    await login;
  }
}
