import type { Counted, Listing, Player } from "./api.ts";

/** Seconds over which rates are averaged. */
const WINDOW = 2;

/** The latest samples of running totals. */
export class Recent<T extends Counted> {
  samples: T[] = [];

  /** Adds a sample, and returns the one to compare it with. After a pause or a restart, that is itself. */
  add(sample: T): T {
    this.samples = this.samples.filter(({ seconds }) => seconds <= sample.seconds && seconds > sample.seconds - WINDOW);
    this.samples.push(sample);
    return this.samples[0];
  }
}

/** Divides, giving 0 where there is nothing to divide by. */
export function per(amount: number, over: number): number {
  return over > 0 ? Math.max(amount, 0) / over : 0;
}

export function traffic(now: Counted, before: Counted): { In: string; Out: string } {
  const seconds = now.seconds - before.seconds;
  return {
    In: byteRate(per(now.bytesIn - before.bytesIn, seconds)),
    Out: byteRate(per(now.bytesOut - before.bytesOut, seconds)),
  };
}

export function byteRate(rate: number): string {
  if (rate < 1e3) return `${rate.toFixed(0)} B/s`;
  return rate < 1e6 ? `${(rate / 1e3).toFixed(1)} kB/s` : `${(rate / 1e6).toFixed(2)} MB/s`;
}

export function duration(seconds: number): string {
  if (seconds < 1e-3) return `${(seconds * 1e6).toFixed(1)} µs`;
  return seconds < 1 ? `${(seconds * 1e3).toFixed(2)} ms` : age(seconds);
}

export function age(seconds: number): string {
  if (seconds < 120) return `${Math.floor(seconds)} s`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
}

export function seats(room: Listing): string {
  return `${room.players}/${room.maxPlayers}${room.spectators ? ` +${room.spectators}` : ""}`;
}

/** A room's flags and metadata. */
export function traits(room: Listing): string[] {
  const metadata = Object.entries(room.metadata ?? {}).map(([key, value]) => `${key}=${value}`);
  return [...(room.private ? ["private"] : []), ...(room.locked ? ["locked"] : []), ...metadata];
}

export function nameOf(player: Player): string {
  return player.name || player.user || player.entity;
}

/** Steps by the golden angle, so that players who join together differ. */
export function colorOf(player: string): string {
  return `oklch(66% 0.16 ${(Number.parseInt(player, 10) * 137.5) % 360})`;
}
