// The answers of package review, and what the two views of recordings share.
import type { Down, Marker, Value } from "./api.ts";
import type { Cell } from "./dom.ts";

export type Tally = [refused: number, excused: number, kicked: number, banned: number];

export interface Files {
  files: {
    name: string;
    bytes: number;
    open: boolean;
    held: boolean;
    problem: string;
    type: string;
    room: string;
    started: string;
    seconds: number;
    players: number;
    tally: Tally;
  }[];
  found: number;
  /** Files that the server has yet to search. */
  unread: number;
}

export interface Overview {
  type: string;
  room: string;
  roomEntity: string;
  version: string;
  started: string;
  tickRate: number;
  first: number;
  last: number;
  down: Down;
  complete: boolean;
  ending: string;
  problem: string;
  users: { user: string; name: string; tally: Tally }[];
  rules: string[] | null;
}

export interface Point {
  x: number;
  z: number;
}

/** A refused move. Each text has the place's own coordinates. */
export type Move = Record<"from" | "claimed" | "allowed", Point & { text: string }>;

export interface Mark {
  id: number;
  tick: number;
  class: "refused" | "excused" | "kicked" | "banned";
  player: string;
  user: string;
  name: string;
  detail: string;
  /** Of a game's ban, or 0 for ever. */
  seconds?: number;
  rule?: string;
  entity?: string;
  claimed?: string;
  allowed?: string;
  /** The tick that the client said it was drawing, or 0. */
  drawn?: number;
  unlisted?: number;
  move?: Move;
}

export interface Marks {
  /** Equal stretches of the recording. */
  bar: Tally[];
  found: number;
  /** Places among those found: of the first of `marks`, and of the one that was asked for. */
  start: number;
  chosen: number;
  marks: Mark[];
}

export interface Scene {
  tick: number;
  placed: number;
  markers: Marker[] | null;
  seats: Record<string, string>;
  focus: Value[] | null;
  trail: Point[] | null;
  events: { tick: number; name: string; entity: string; text: string }[] | null;
}

/** Makes a query, or the part of an address after its #, and leaves out what is empty. */
export function query(values: Record<string, string | number | undefined>): string {
  const given = Object.entries(values).filter(([, value]) => value !== undefined && value !== "");
  return new URLSearchParams(given.map(([name, value]) => [name, `${value}`])).toString();
}

/** Reads a part of the page's address. */
export const addressed = (name: string) => new URLSearchParams(location.hash.slice(1)).get(name) ?? "";

/** Opens the list of a user's recordings. */
export const findRecordings = (user: string) => location.assign(`#recordings&${query({ user })}`);

export const outcome = ([, , kicked, banned]: Tally): Cell =>
  banned ? ["banned", "bad"] : kicked ? ["kicked", "warn"] : "";

/** Seconds as m:ss, with some decimals. */
export function clock(seconds: number, decimals = 0): string {
  const whole = Math.floor(seconds * 10 ** decimals + 1e-6) / 10 ** decimals;
  return `${Math.floor(whole / 60)}:${(whole % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0")}`;
}
