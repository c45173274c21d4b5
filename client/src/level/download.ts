import type { LevelInfo } from "../protocol.ts";

/** Milliseconds before each try after the first. */
const WAITS = [250, 500, 1000, 2000, 4000];
/** How many milliseconds a try may go without a byte. */
const SILENCE_MS = 15_000;

/**
 * Returns a level's bytes, from each of the servers in turn until one has them. The first failure that a
 * second server does not make good is logged, and the last rejects.
 */
export async function download(info: LevelInfo, servers: string[]): Promise<Uint8Array> {
  for (let tries = 0; ; tries++) {
    const url = new URL(servers[tries % servers.length].replace(/^ws/, "http"));
    url.searchParams.set("level", info.id);
    try {
      // A cache may hold what a proxy sent in its place.
      return await fetchChecked(url, info, tries ? "reload" : "default");
    } catch (cause) {
      const where = url.origin + url.pathname;
      const why = `cannot load the room's level from ${where}: ${cause instanceof Error ? cause.message : cause}`;
      if (tries === WAITS.length) {
        throw new Error(`${why}; the page's connect-src and any proxy must allow a plain GET there`, { cause });
      }
      if (tries === servers.length - 1) console.warn(`umpire: ${why}; trying again`);
    }
    await new Promise((resolve) => setTimeout(resolve, WAITS[tries]));
  }
}

async function fetchChecked(url: URL, { size, crc }: LevelInfo, cache: RequestCache): Promise<Uint8Array> {
  const silent = new AbortController();
  const giveUp = () => setTimeout(() => silent.abort(new Error("the server has gone silent")), SILENCE_MS);
  let timer = giveUp();
  try {
    const response = await fetch(url, { cache, signal: silent.signal });
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
    const data = new Uint8Array(size);
    const pieces = response.body.getReader();
    let filled = 0;
    // The core shortens the names "read" and "value", so a platform's are written as strings.
    const next = async (): Promise<Uint8Array | undefined> =>
      Reflect.get(await Reflect.get(pieces, "read").call(pieces), "value");
    for (let piece = await next(); piece; piece = await next()) {
      if (filled + piece.length > size) throw new Error("the answer is not the level");
      data.set(piece, filled);
      filled += piece.length;
      clearTimeout(timer);
      timer = giveUp();
    }
    if (filled < size || crc32(data) !== crc) throw new Error("the answer is not the level");
    return data;
  } finally {
    clearTimeout(timer);
    silent.abort(); // ends a download that was refused halfway
  }
}

/** The CRC-32 of gzip and PNG. A page that is not on HTTPS has no crypto.subtle to check the hash itself with. */
function crc32(data: Uint8Array): number {
  const table = Int32Array.from({ length: 256 }, (_, n) => {
    let entry = n;
    for (let bit = 0; bit < 8; bit++) entry = (entry >>> 1) ^ (entry & 1 ? 0xedb88320 : 0);
    return entry;
  });
  let crc = -1;
  for (let i = 0; i < data.length; i++) crc = (crc >>> 8) ^ table[(crc ^ data[i]) & 255];
  return ~crc >>> 0;
}
