// The page's half of the contract in ../paint/schema.go.
import type * as umpire from "/umpire/umpire.js";

export type Phase = "warmup" | "countdown" | "round" | "results";

export interface Match {
  phase: Phase;
  round: number;
  /** On the room's clock, in seconds, as all times here are. */
  endsAt: number;
  /** Orange's and blue's, in tenths of a percent. */
  turf: number[];
  wins: number[];
}

export interface Verdict {
  rule: string;
  detail: string;
  claimed: number;
  allowed: number;
  excused: boolean;
  count: number;
  suspicion: number;
}

export type WeaponState = Record<"cooldown" | "speed" | "gravity" | "range" | "muzzle" | "rounds", number>;

export interface Paint {
  props: {
    kind: "floor" | "wall" | "platform" | "base" | "painter" | "barrel";
    name: string;
    ink: number;
    fire: WeaponState;
    fireShot: number;
    watchHitboxes: boolean;
  };
  writable: "name" | "watchHitboxes";
  components: {
    match: Match;
    tile: { index: number; orange: bigint; blue: bigint };
    painter: { health: number; speed: number; shielded: boolean; charged: boolean };
    record: { splats: number; splatted: number; cells: number; respawnAt: number };
  };
  rpcs: {
    fire: { args: { direction: umpire.Vec3; shot: number }; reply: umpire.Vec3 };
    say: { args: { text: string }; reply: undefined };
  };
  events: {
    said: { player: number; text: string };
    hit: { by: number; victim: number; at: umpire.Vec3; splatted: boolean };
    fire: { shot: number; from: umpire.Vec3; to: umpire.Vec3; entity: number; hitscan: boolean; projectile: number };
    verdict: Verdict;
    rewound: { feet: umpire.Vec3[]; seconds: number };
  };
  inputs: Record<never, never>;
}

export type Room = umpire.Room<Paint>;
export type Entity = umpire.Entity<Paint>;

export const WIDTH = 40;
export const DEPTH = 24;
export const BASE_RADIUS = 2;
export const RUN_SPEED = 8;
export const RESULTS_TIME = 10;
export const FULL_INK = 50;
export const FULL_HEALTH = 4;

export const matchOf = (room: Room) => room.self.get("match") as Match;

/** The name of a player, who may have left. */
export const nameOf = (room: Room, player: number) => room.players.get(player)?.get("name") ?? "Someone";

/** The height of what is under a point. */
export function groundUnder(room: Room, { x, y, z }: umpire.Vec3): number {
  return room.level.ray({ x, y: y + 0.3, z }, { x, y: -1, z })?.point.y ?? 0;
}
