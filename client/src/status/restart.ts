import { probe } from "../address.ts";

const FIRST_WAIT_MS = 1000;
const LAST_WAIT_MS = 8000;
/** With the waits above, these take about ten minutes. */
export const MAX_TRIES = 100;

/** Returns the milliseconds to wait after so many tries. Every page of a server waits at once, so they are random. */
export function backOff(tries: number): number {
  return (Math.min(LAST_WAIT_MS, FIRST_WAIT_MS * 2 ** tries) * (1 + Math.random())) / 2;
}

/** Returns whether the server at a mount takes new players. */
export async function isReady(mount: string): Promise<boolean> {
  return (await probe(mount, "readyz")) === 200;
}
