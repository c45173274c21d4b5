import type { Counted, Listing } from "./api.ts";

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

const segmenter = new Intl.Segmenter();

/** Returns the start of a text, in whole characters. */
export function clip(text: string, characters: number): string {
  return text.slice(0, [...segmenter.segment(text)][characters]?.index);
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
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86_400)} days`;
}

export const when = (time: string) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export function sentence(text: string): string {
  return text.replace(/^./, (first) => first.toUpperCase());
}

/** Says how much of what a search found is shown. */
export function share(shown: number, found: number): string {
  return shown < found ? `${shown} of ${found}` : `${found}`;
}

/** A suspicion as text, with its class. */
export function suspicion(score: number): [string, string] {
  return [score.toFixed(1), score >= 10 ? "bad" : score >= 1 ? "warn" : "dim"];
}

export function seats(room: Listing): string {
  return `${room.players}/${room.maxPlayers}${room.spectators ? ` +${room.spectators}` : ""}`;
}

/** A room's flags and metadata. */
export function traits(room: Listing): string[] {
  const metadata = Object.entries(room.metadata ?? {}).map(([key, value]) => `${key}=${value}`);
  return [...(room.private ? ["private"] : []), ...(room.locked ? ["locked"] : []), ...metadata];
}

export function nameOf(player: { name: string; user: string }): string {
  return player.name || player.user;
}

/** Steps by the golden angle, so that players who join together differ. */
export function colorOf(player: string): string {
  return `oklch(66% 0.16 ${(Number.parseInt(player, 10) * 137.5) % 360})`;
}
