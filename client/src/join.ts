import { address, atMount, below } from "./address.ts";
import { Connection } from "./connection.ts";
import { invalid, UmpireError, wrap } from "./errors.ts";
import type { JoinOptions } from "./options.ts";
import { Room } from "./room.ts";
import type { AnySchema, Schema } from "./schema.ts";

/**
 * Joins a room, and resolves once its state is in. The address is where the server is
 * mounted: relative, http(s) or ws(s), and by default `/umpire` on the page's origin, under its path prefix if it has one.
 * A page's address means the server beside it, and a link's `invite` is kept.
 */
export function join<S extends Schema = AnySchema>(options?: JoinOptions): Promise<Room<S>>;
export function join<S extends Schema = AnySchema>(
  url: string | URL | undefined,
  options?: JoinOptions,
): Promise<Room<S>>;
export async function join(first?: string | URL | JoinOptions, second?: JoinOptions): Promise<Room> {
  const [url, options = {}] = isAddress(first) ? [first, second] : [undefined, first];
  for (const key of ["filter", "options"] as const) {
    for (const [name, value] of Object.entries(options[key] ?? {})) {
      if (typeof value !== "string" && value !== undefined) invalid(`${key}.${name} must be a string, not ${value}`);
    }
  }
  const invite = new URL(address(url ?? "/")).searchParams.get("invite") ?? undefined;
  return atMount(url, ["unreachable"], async (mount) => {
    const connection = new Connection(mount, { ...options, invite: options.invite ?? invite });
    return new Room(connection, await connection.joined);
  });
}

function isAddress(value: unknown): value is string | URL | undefined {
  return value === undefined || typeof value === "string" || value instanceof URL;
}

/** A public room, as a listing shows it. */
export interface RoomInfo {
  id: string;
  type: string;
  players: number;
  maxPlayers: number;
  spectators: number;
  locked: boolean;
  metadata: Record<string, string>;
}

/** Which rooms to list. */
export interface ListOptions {
  /** Only rooms of this type. */
  type?: string | undefined;
  signal?: AbortSignal | undefined;
}

/** Lists a server's public rooms. The address is as for `join`. */
export function listRooms(options?: ListOptions): Promise<RoomInfo[]>;
export function listRooms(url: string | URL | undefined, options?: ListOptions): Promise<RoomInfo[]>;
export async function listRooms(first?: string | URL | ListOptions, second?: ListOptions): Promise<RoomInfo[]> {
  const [url, options = {}] = isAddress(first) ? [first, second] : [undefined, first];
  return atMount(url, ["unreachable", "not-found"], (mount) =>
    listAt(mount, options).catch((cause) => {
      throw wrap(cause, "unreachable", `cannot list the rooms at ${mount}`);
    }),
  );
}

async function listAt(mount: string, { type, signal }: ListOptions): Promise<RoomInfo[]> {
  const url = below(mount, "rooms");
  if (type) url.searchParams.set("type", type);
  const response = await fetch(url, { signal: signal ?? null });
  if (!response.ok) {
    const why = `${url} answered ${response.status}: ${(await response.text()).trim().slice(0, 200)}`;
    throw new UmpireError(response.status === 404 ? "not-found" : "unavailable", why);
  }
  const rooms = (await response.json()) as RoomInfo[];
  return rooms.map((room) => ({ ...room, metadata: room.metadata ?? {} }));
}
